#include <ackcheck/import/import.hpp>

namespace ackcheck {

const std::vector<StartingDesign>& starting_designs() {
  static const std::vector<StartingDesign> designs = {
#include "clients.inc"
  };
  return designs;
}

}  // namespace ackcheck
