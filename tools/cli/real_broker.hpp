// What the commands that start a real broker share.
#pragma once

#include <ackcheck/conformance/installation.hpp>

#include "command.hpp"

namespace ackcheck::cli {

using BrokerPath = std::optional<std::filesystem::path>;

Option broker_option(BrokerPath& path);

// Finds the broker and does the work. Without a broker, or after Ctrl-C, it says so and the result
// is inconclusive.
Exit with_broker(const BrokerPath& path,
                 const std::function<Exit(const conformance::Installation&)>& work);

// The last moves and what the clients heard, indented.
std::string record_text(const std::vector<std::string>& record, std::size_t most_lines);

}  // namespace ackcheck::cli
