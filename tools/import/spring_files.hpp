// The two languages of Spring Boot's configuration, as flat lists of properties.
#pragma once

#include <ackcheck/model/formats/tree.hpp>

namespace ackcheck::spring {

// Scalars whose keys are dotted. The items of a list share its key, joined by commas.
using Document = std::vector<formats::Node>;

bool is_properties_file(const formats::Input& file);
std::vector<Document> documents_of(const formats::Input& file);

}  // namespace ackcheck::spring
