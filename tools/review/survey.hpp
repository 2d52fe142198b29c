#pragma once

#include <ackcheck/properties/allowance.hpp>
#include <ackcheck/review/review.hpp>

namespace ackcheck {

// The design's own check, and rows whose cells are yet to be filled.
Survey start_survey(const Design& design, Allowance& allowance);
// Fills the columns of these guarantees.
void extend_survey(Survey& survey, GuaranteeSet guarantees, const CheckOptions& options);

GuaranteeSet others_than(GuaranteeSet guarantees);

}  // namespace ackcheck
