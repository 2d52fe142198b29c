// Reading and writing design files (docs/design-file.md).
//
// Every design that these functions return has passed validate(). Bad input throws InputError,
// whose message starts "FILE:LINE:".
#pragma once

#include <ackcheck/model/diagnostics.hpp>
#include <filesystem>
#include <string_view>

namespace ackcheck {

// Changes to a design, applied in order. Each is PATH=VALUE, as `--set` takes it: VALUE is YAML,
// `null` unsets, and PATH takes list indexes and quoted names, as in queues."a.b".bindings.0.key.
using Overrides = std::vector<std::string>;

// The path "-" is standard input.
Design load_design(const std::filesystem::path& path, const Overrides& overrides = {});

// `file` names the text in messages, and `definitions:` is relative to it.
Design parse_design(std::string_view text, const std::string& file,
                    const Overrides& overrides = {});

Design with_overrides(const Design& design, const Overrides& overrides);

// YAML that needs no other file and reads back as the same design. Defaults are left out.
std::string write_design(const Design& design);

}  // namespace ackcheck
