// How the C interface turns exceptions into codes.
#pragma once

#include <trispike/trispike.h>

#include <sstream>
#include <stdexcept>
#include <string>

namespace trispike::detail::c {

/// The message that trispike_last_error() gives on this thread.
std::string& last_error();

struct OutOfOrder : std::logic_error {
  using std::logic_error::logic_error;
};

/// Throws an Error whose message is the function's name and the words. It is kept out of line, so that the
/// checks of a small solve stay short.
template <class Error = std::invalid_argument, class... Words>
[[noreturn, gnu::noinline]] void refuse(const char* function, const Words&... words) {
  std::ostringstream message;
  message << function << ": ";
  (message << ... << words);
  throw Error(message.str());
}

template <class T>
T& dereferenced(const char* function, const char* name, T* pointer) {
  if (pointer == nullptr) refuse(function, name, " is NULL");
  return *pointer;
}

/// Gives the code that `body` returns, or the code of the exception that it throws.
template <class Body>
int guarded(const char* function, const Body& body) noexcept {
  try {
    return body();
  } catch (const std::invalid_argument& error) {
    last_error() = error.what();
    return TRISPIKE_ERROR_ARGUMENT;
  } catch (const OutOfOrder& error) {
    last_error() = error.what();
    return TRISPIKE_ERROR_STATE;
  } catch (const std::exception& error) {
    last_error() = std::string(function) + ": " + error.what();
    return TRISPIKE_ERROR_RUNTIME;
  }
}

}  // namespace trispike::detail::c
