#pragma once

#include <ackcheck/model/diagnostics.hpp>

namespace ackcheck {

// The message of the InputError that `read` throws.
template <class Read>
std::string error_of(Read read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace ackcheck
