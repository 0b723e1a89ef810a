#include "configuration.hpp"

namespace climb {

std::string Configuration::name() const {
  constexpr const char* methods[] = {"DiagonalPivoting", "Givens", "SpikeCR", "Monotone"};
  std::string result = kind.name() + ("/" + call);
  if (!overwrites()) result += std::string("/") + methods[static_cast<int>(method)];
  return result + (periodic ? "/ring" : "/chain") + (m_matrices ? "/M-matrices" : "");
}

std::vector<Configuration> configurations() {
  std::vector<Configuration> all;
  for (const auto& of_one_type : {configurations_of<true, false>(), configurations_of<false, false>(),
                                  configurations_of<true, true>(), configurations_of<false, true>()}) {
    for (const Configuration& configuration : of_one_type) {
      all.push_back(configuration);
      if (configuration.method != trispike::Method::Monotone) continue;
      all.push_back(configuration);
      all.back().m_matrices = true;
    }
  }
  return all;
}

}  // namespace climb
