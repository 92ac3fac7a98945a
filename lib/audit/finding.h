// One part of an audit's text and page.
#pragma once

#include <span>

#include "audit/audit.h"
#include "report/table.h"

namespace arsl {

constexpr size_t rows_shown = 16;

struct Example {
  size_t sample = 0;
  std::string remark;
};

struct Gallery {
  std::string caption;
  std::vector<Example> examples;
};

struct Finding {
  Section section;
  std::vector<Gallery> galleries;
};

template <typename Item>
std::span<const Item> first_rows(const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), rows_shown));
}

// Of a table that shows only first_rows.
std::string caption_for(std::string_view what, size_t rows);

// "12 (3.50%)".
std::string with_share(size_t count, size_t total);

// The two ends of groups from all along the list.
Gallery pairs_from(const Members& groups, std::string caption, const std::string& first = "",
                   const std::string& second = "");

// On the label files, the boxes, and the classes' boxes.
std::vector<Finding> box_findings(const ScannedDataset& dataset, const BoxAudit& audit);

}  // namespace arsl
