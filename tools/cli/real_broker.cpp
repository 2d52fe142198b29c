#include "real_broker.hpp"

#include <ackcheck/conformance/errors.hpp>
#include <ackcheck/traces/wording.hpp>

#include "output.hpp"

namespace ackcheck::cli {

Option broker_option(BrokerPath& path) {
  return {"--broker", "PATH", "rabbitmq-server, or the folder of its installation [on PATH]",
          [&path](const std::string& value) { path = value; }};
}

Exit with_broker(const BrokerPath& path,
                 const std::function<Exit(const conformance::Installation&)>& work) {
  try {
    return work(conformance::find_installation(path));
  } catch (const conformance::StagingError& error) {
    print_error(std::string("ackcheck: ") + error.what() + ".");
  } catch (const conformance::Interrupted&) {
    print_error("ackcheck: interrupted. The broker is stopped, and its files are removed.");
  }
  return Exit::Inconclusive;
}

std::string record_text(const std::vector<std::string>& record, std::size_t most_lines) {
  const std::size_t skipped = record.size() - std::min(record.size(), most_lines);
  std::string text = skipped > 0 ? "     (" + counted(skipped, "earlier line") + ")\n" : "";
  for (std::size_t line = skipped; line < record.size(); ++line) {
    text += "     " + printable(record[line]) + "\n";
  }
  return text;
}

}  // namespace ackcheck::cli
