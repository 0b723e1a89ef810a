#include "configuration.hpp"

#include <gallery/built_scalars.hpp>

namespace climb {

std::string Configuration::name() const {
  constexpr const char* methods[] = {"DiagonalPivoting", "Givens", "SpikeCR", "Monotone"};
  std::string result = kind.name() + ("/" + call);
  if (!overwrites()) result += std::string("/") + methods[static_cast<int>(method)];
  return result + (periodic ? "/ring" : "/chain") + (m_matrices ? "/M-matrices" : "");
}

std::vector<Configuration> configurations() {
  std::vector<Configuration> all;
  gallery::for_each_built_scalar([&]<class Scalar>() {
    constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
    for (const Configuration& configuration : configurations_of<kind.single, kind.complex>()) {
      all.push_back(configuration);
      if (configuration.method != trispike::Method::Monotone) continue;
      all.push_back(configuration);
      all.back().m_matrices = true;
    }
  });
  return all;
}

}  // namespace climb
