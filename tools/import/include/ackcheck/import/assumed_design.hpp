#pragma once

#include <ackcheck/model/formats/design_file.hpp>

namespace ackcheck {

// As load_design(), but it takes a definitions export too: one virtual host, the largest unless
// `vhost=NAME` is among the overrides, with the best clients for each work queue. The design's
// notes say so.
Design load_design_or_export(const std::filesystem::path& path, const Overrides& overrides = {});

}  // namespace ackcheck
