#include "case.hpp"

#include <array>
#include <iomanip>
#include <sstream>

namespace perf::seeded {

int Case::stored_diagonals() const {
  if (form == Form::constant || form == Form::functor) return 0;
  return form == Form::symmetric || form == Form::diffusion ? 2 : below + above + 1;
}

std::string Case::name() const {
  constexpr std::array sizes{"small", "medium", "large"};
  constexpr std::array interfaces{"solve",    "Plan",    "Factorisation", "multiply",
                                  "Analysis", "C_solve", "C_plan"};
  constexpr std::array kinds{"dominant", "D", "Poisson", "random", "M_matrix"};
  constexpr std::array forms{"plain",   "symmetric", "constant",     "diffusion",
                             "functor", "bands",     "lapack_bands", "blocks"};
  constexpr std::array changes{"", "/periodic", "/transposed", "/shifted", "/ragged"};
  const auto word = [](const auto& words, auto choice) { return words.at(static_cast<std::size_t>(choice)); };

  std::ostringstream text;
  text << "seeded/" << std::setw(3) << std::setfill('0') << number << "/" << word(sizes, size) << "/"
       << word(interfaces, interface) << "/" << scalar.name() << "/" << word(kinds, values);
  if (values == Values::decaying) text << s;
  text << "/" << word(forms, form);
  if (form == Form::blocks) {
    text << ":" << block;
  } else if (is_wide(form)) {
    text << ":" << below << ":" << above;
  }
  text << word(changes, change) << (shared ? "/shared" : "");
  if (outer > 1 && inner > 1) {
    text << "/middle:" << outer << "x" << inner;
  } else if (systems() > 1) {
    text << (inner > 1 ? "/interleaved:" : "/contiguous:") << systems();
  }
  if (halo > 0) text << "/halo:" << halo;
  text << (in_place ? "/in_place" : "") << "/n:" << rows;
  return text.str();
}

}  // namespace perf::seeded
