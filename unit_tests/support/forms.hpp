// What each matrix form means, written out entry by entry.
#pragma once

#include <trispike/detail/views/matrix_traits.hpp>

#include "batch.hpp"

namespace support {

using trispike::detail::Trait;

/// The system that a form makes of the given diagonals, without f or x.
gallery::System meaning_of(const gallery::System& given, const Form& form, gallery::Number shift, long number,
                           gallery::Kind kind);

Form random_form(std::mt19937_64& random, const Arrangement& arrangement);

/// Solves a batch in the arrangement's form, and stops at the first system that breaks the contract.
testing::AssertionResult solves_form(const Target& target, const gallery::Family& family,
                                     Arrangement arrangement, std::uint64_t seed = 1);

}  // namespace support
