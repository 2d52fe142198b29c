#pragma once

#include <ackcheck/properties/allowance.hpp>
#include <ackcheck/review/review.hpp>

namespace ackcheck {

// The design's own check, and rows whose cells are yet to be filled.
Matrix start_matrix(const Design& design, Allowance& allowance);
// Fills the columns of these guarantees.
void extend_matrix(Matrix& matrix, GuaranteeSet guarantees, const CheckOptions& options);

GuaranteeSet others_than(GuaranteeSet guarantees);

}  // namespace ackcheck
