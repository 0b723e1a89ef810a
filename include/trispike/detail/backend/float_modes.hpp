// Sets the floating-point modes that the solver assumes on a CPU thread, whose caller may have set others.
#pragma once

#include <trispike/detail/core/compiler.hpp>

#include <Kokkos_Macros.hpp>
#include <cfenv>
#include <cstdint>

namespace trispike::detail {

/// While it lives, the thread rounds to nearest, keeps subnormal numbers and has no traps. Afterwards the
/// thread has the modes and the exception flags that it had before. It does nothing in device code.
///
/// Compilers move arithmetic across a change of modes unless its data stops them. So the
/// constructor takes the objects that the inputs come from, and a result that is not stored
/// elsewhere passes through computed_here().
class DefaultFloatModes {
 public:
  template <class... Inputs>
  TRISPIKE_INLINE explicit DefaultFloatModes([[maybe_unused]] const Inputs&... inputs) {
    KOKKOS_IF_ON_HOST((enter(); (pin(inputs), ...);))
  }
  DefaultFloatModes(const DefaultFloatModes&) = delete;
  DefaultFloatModes& operator=(const DefaultFloatModes&) = delete;
  TRISPIKE_INLINE ~DefaultFloatModes() { KOKKOS_IF_ON_HOST((leave();)) }

  template <class T>
  TRISPIKE_INLINE T computed_here(T result) const {
    KOKKOS_IF_ON_HOST((pin(result);))
    return result;
  }

 private:
  /// The compiler must assume that this reads and writes the object, and all that it points to.
  template <class T>
  static void pin(const T& object) {
    asm volatile("" : : "r"(&object) : "memory");
  }

#ifdef __x86_64__
  // <cfenv> would also save the x87 unit, which the solver does not use, and take longer than a short solve.
  static constexpr std::uint32_t default_modes = 0x1f80, exception_flags = 0x3f;

  static std::uint32_t current() {
    std::uint32_t state;
    asm volatile("stmxcsr %0" : "=m"(state) : : "memory");
    return state;
  }
  static void set(std::uint32_t state) { asm volatile("ldmxcsr %0" : : "m"(state) : "memory"); }

  void enter() {
    saved_ = current();
    if ((saved_ & ~exception_flags) != default_modes) set(default_modes);
  }
  void leave() const {
    if (current() != saved_) set(saved_);
  }

  std::uint32_t saved_;
#else
  void enter() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  void leave() const { std::fesetenv(&saved_); }

  std::fenv_t saved_;
#endif
};

}  // namespace trispike::detail
