#pragma once

#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/review/review.hpp>

namespace ackcheck {

// The design's own check, and rows whose cells are yet to be filled.
Matrix start_matrix(const Design& design, SharedDeadline& deadline);
// Fills the columns of these guarantees.
void extend_matrix(Matrix& matrix, GuaranteeSet guarantees, const CheckOptions& options);

// A run of a large design takes much memory, and the page tells few of them. So this drops the
// runs of all but the first finding of each cause, and with_run() plays one again if it is needed.
void drop_spare_runs(std::vector<Finding>& findings);
Finding with_run(const Finding& finding);

GuaranteeSet others_than(GuaranteeSet guarantees);

}  // namespace ackcheck
