// An audit as JSON, which lists everything, and as text and a page, which give counts and examples.
#pragma once

#include "audit/audit.h"

namespace arsl {

std::string audit_json(const ScannedDataset& dataset, const Audit& audit);
std::string audit_text(const ScannedDataset& dataset, const Audit& audit);
std::string audit_page(const ScannedDataset& dataset, const Audit& audit, const std::string& command);

}  // namespace arsl
