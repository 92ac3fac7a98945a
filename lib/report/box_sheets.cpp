#include "report/box_sheets.h"

#include <array>

namespace arsl {
namespace {

constexpr int side = 192;
constexpr float line_height = 13;

Html draw_box(const DrawnBox& drawn, float width, float height) {
  constexpr std::array<std::string_view, 3> classes = {"truth", "right", "wrong"};
  const Box& box = drawn.box;
  const float left = (side - width) / 2 + box.left * width;
  const float top = (side - height) / 2 + box.top * height;
  const float baseline =
      drawn.style == DrawnBox::Style::truth ? top + box.height() * height - 4 : top + line_height;
  return markup(
      "<g class={}><path d=\"M{:.1f} {:.1f}h{:.1f}v{:.1f}H{:.1f}z\"/><text x={:.0f} y={:.0f}>{}</text></g>",
      classes.at(static_cast<size_t>(drawn.style)), left, top, box.width() * width, box.height() * height,
      left, left + 4, std::clamp(baseline, line_height, side - 4.F), drawn.caption);
}

}  // namespace

std::optional<Html> show_boxes(const fs::path& file, int width, int height,
                               const std::vector<DrawnBox>& boxes, Thumbnails& thumbnails) {
  const float scale = static_cast<float>(side) / std::max(width, height);
  Html overlay;
  for (const DrawnBox& box : boxes) overlay += draw_box(box, width * scale, height * scale);
  return thumbnails.show(file, side, overlay);
}

}  // namespace arsl
