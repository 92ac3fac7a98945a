// The forms that a dataset takes on disk. Other folders use open_dataset.
#pragma once

#include <map>

#include "core/csv.h"
#include "data/dataset.h"

namespace arsl {

// Keyed by class_name. The samples' labels are not yet set.
using SamplesByClass = std::map<std::string, std::vector<Sample>>;

// Class folders, however they are wrapped or divided into parts, or the pictures that a labels.csv lists.
SamplesByClass read_class_folders(const fs::path& folder);

// Columns path and label, and optionally signer and part.
SamplesByClass read_label_table(const CsvTable& table);

// The part in one cell of a table; any other word is an InputError with the file and line.
Part part_in(const CsvTable& table, size_t row, size_t column);

// The class folders of the drawn hands, made on first use.
fs::path demo_folder();

// Puts the classes and samples in their order, and gives letters to the classes named by one.
Dataset assemble(std::string name, SamplesByClass samples);

}  // namespace arsl
