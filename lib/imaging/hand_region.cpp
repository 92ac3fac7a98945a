#include "imaging/hand_region.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <opencv2/core.hpp>
#include <opencv2/imgproc/detail/gcgraph.hpp>
#include <set>

namespace arsl {
namespace {

// Colour distances are between shade-free colours; costs are in log odds times a share of the picture.
constexpr float like_colours = 7;   // the width of the colour kernel
constexpr float faint_step = 6;     // a step that halves the cost of cutting a seam
constexpr float sharp_step = 7;     // a step that is half sure to be an outline
constexpr float seam_cost = 0.12F;  // of cutting once across an even picture
constexpr float frame_cost = 0.1F;  // of taking the whole frame into the hand
constexpr float unlike_skin_cost = 1.5F;
constexpr float least_plausibility = 0.02F;
constexpr int most_rounds = 3;

// 1 in the middle of the picture, falling towards its corners.
float centrality(const Patch& patch) {
  const cv::Point2f offset = patch.centre - cv::Point2f(0.5F, 0.5F);
  return std::exp(-6 * offset.dot(offset));
}

// How alike every two patches are in colour: a kernel with heavy tails, and 0 for a patch and itself.
cv::Mat_<float> likeness_of(const std::vector<Patch>& patches) {
  const int count = static_cast<int>(patches.size());
  cv::Mat_<float> axes(3, count);
  for (int i = 0; i < count; ++i) {
    const cv::Vec3f colour = shade_free(patches[i].colour) / like_colours;
    for (int axis = 0; axis < 3; ++axis) axes(axis, i) = colour[axis];
  }
  const std::array<const float*, 3> axis{axes[0], axes[1], axes[2]};
  cv::Mat_<float> likeness(count, count);
  for (int i = 0; i < count; ++i) {
    float* row = likeness[i];
    const cv::Vec3f own(axis[0][i], axis[1][i], axis[2][i]);
#pragma omp simd
    for (int j = 0; j < count; ++j) {
      const float luma = axis[0][j] - own[0];
      const float red = axis[1][j] - own[1];
      const float blue = axis[2][j] - own[2];
      const float spread = 1 + luma * luma + red * red + blue * blue;
      row[j] = 1 / (spread * spread * spread);
    }
    row[i] = 0;
  }
  return likeness;
}

// The connected parts of a region.
std::vector<Region> parts_of(const Patchwork& work, const Region& region) {
  std::vector<int> parent(region.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int patch) {
    while (parent[patch] != patch) patch = parent[patch] = parent[parent[patch]];
    return patch;
  };
  for (const Seam& seam : work.seams) {
    if (region[seam.first] && region[seam.second]) parent[root(seam.first)] = root(seam.second);
  }
  std::map<int, Region> by_root;
  for (int patch = 0; patch < std::ssize(region); ++patch) {
    if (region[patch]) by_root.try_emplace(root(patch), region.size()).first->second[patch] = 1;
  }
  std::vector<Region> parts;
  parts.reserve(by_root.size());
  for (auto& entry : by_root) parts.push_back(std::move(entry.second));
  return parts;
}

// Sums over a region's patches. Each is weighted by area, but for the frame.
struct Totals {
  float area = 0;
  float frame = 0;
  float skin = 0;
  float central = 0;
};

class RegionSearch {
 public:
  explicit RegionSearch(const Patchwork& work) : work_(work), likeness_(likeness_of(work.patches)) {
    for (const Patch& patch : work.patches) {
      skin_.push_back(skin_likeness(patch.colour));
      central_.push_back(centrality(patch));
    }
    for (const Seam& seam : work.seams) {
      const float step = seam.step / faint_step;
      bonds_.push_back(seam_cost * seam.length / (1 + step * step));
    }
  }

  // The region that `hand`'s colours and the picture's edges together suggest, by a minimum cut.
  Region recut(const Region& hand) const {
    const std::vector<float> odds = hand_odds(hand);
    cv::detail::GCGraph<float> graph(odds.size(), 2 * bonds_.size());
    for (size_t i = 0; i < odds.size(); ++i) {
      const Patch& patch = work_.patches[i];
      graph.addTermWeights(graph.addVtx(), patch.area * odds[i], frame_cost * patch.frame);
    }
    for (size_t i = 0; i < bonds_.size(); ++i) {
      graph.addEdges(work_.seams[i].first, work_.seams[i].second, bonds_[i], bonds_[i]);
    }
    graph.maxFlow();
    Region result(hand.size());
    for (int i = 0; i < std::ssize(result); ++i)
      result[i] = graph.inSourceSegment(i) && work_.patches[i].area > 0;
    return result;
  }

  // The part with the most area near the middle; empty if the region has no patch.
  Region main_part(const Region& region) const {
    const std::vector<Region> parts = parts_of(work_, region);
    if (parts.empty()) return {};
    return *std::ranges::max_element(parts, {}, [&](const Region& part) { return totals(part).central; });
  }

  // From 0 to 1. A hand has a sharp outline and the colour of skin, is near the middle, and meets the frame
  // with its arm at most.
  float plausibility(const Region& region) const {
    const Totals sum = totals(region);
    if (sum.area < 0.005F) return 0;
    const float size = std::sqrt(std::min(sum.central / 0.12F, 1.F));
    const float free = 1 - ramp(sum.frame, 0.1F, 0.6F);
    const float skin = std::lerp(0.15F, 1.F, sum.skin / sum.area);  // a glove can still win
    return std::pow(sharpness(region), 1.5F) * skin * size * free * std::sqrt(sum.central / sum.area);
  }

  Totals totals(const Region& region) const {
    Totals sum;
    for (size_t i = 0; i < region.size(); ++i) {
      if (!region[i]) continue;
      const Patch& patch = work_.patches[i];
      sum = {sum.area + patch.area, sum.frame + patch.frame, sum.skin + patch.area * skin_[i],
             sum.central + patch.area * central_[i]};
    }
    return sum;
  }

 private:
  // The share of the outline that runs along an edge.
  float sharpness(const Region& region) const {
    float length = FLT_MIN;
    float sharp = 0;
    for (const Seam& seam : work_.seams) {
      if (region[seam.first] == region[seam.second]) continue;
      length += seam.length;
      sharp += seam.length * seam.step * seam.step / (seam.step * seam.step + sharp_step * sharp_step);
    }
    return sharp / length;
  }

  // Each patch's log odds of being hand, from the density of its colour inside and outside `hand`.
  std::vector<float> hand_odds(const Region& hand) const {
    const size_t count = hand.size();
    std::array<std::vector<float>, 2> density{std::vector<float>(count), std::vector<float>(count)};
    std::array<float, 2> total{FLT_MIN, FLT_MIN};
    for (size_t i = 0; i < count; ++i) {
      // The middle speaks for the hand and the rim for the background, so that a wrong seed can recover.
      const Patch& patch = work_.patches[i];
      const float weight =
          hand[i] ? patch.area * central_[i] : patch.area * (1.1F - central_[i]) + 0.3F * patch.frame;
      total[hand[i]] += weight;
      float* sum = density[hand[i]].data();
      const float* row = likeness_[static_cast<int>(i)];
#pragma omp simd
      for (size_t j = 0; j < count; ++j) sum[j] += weight * row[j];
    }
    std::vector<float> odds(count);
    for (size_t i = 0; i < count; ++i) {
      constexpr float floor = 1e-3F;
      odds[i] = std::log((density[1][i] / total[1] + floor) / (density[0][i] / total[0] + floor)) -
                unlike_skin_cost * (1 - skin_[i]);
    }
    return odds;
  }

  const Patchwork& work_;
  cv::Mat_<float> likeness_;
  std::vector<float> skin_;
  std::vector<float> central_;
  std::vector<float> bonds_;  // the cost of cutting each seam
};

// A part of the same colours that is nearly as large and as plausible is the other hand.
Region with_other_hand(const RegionSearch& search, const Patchwork& work, Region hand) {
  const float area = search.totals(hand).area;
  const float plausibility = search.plausibility(hand);
  for (const Region& part : parts_of(work, search.recut(hand))) {
    const bool apart = std::inner_product(part.begin(), part.end(), hand.begin(), 0) == 0;
    if (apart && search.totals(part).area > 0.4F * area && search.plausibility(part) > 0.5F * plausibility) {
      std::ranges::transform(hand, part, hand.begin(), std::bit_or<>());
    }
  }
  return hand;
}

}  // namespace

// Skin of any tone is orange to pink, neither grey nor vivid; the limits are wide because of coloured light.
float skin_likeness(const cv::Vec3f& ycrcb) {
  const cv::Vec3f colour = shade_free(ycrcb);
  const float red = colour[1];
  const float yellowness = -colour[2] / std::max(red, 4.F);
  return ramp(red, -1, 9) * ramp(red, 80, 40) * ramp(yellowness, 2.4F, 1.0F) * ramp(yellowness, -1.5F, -0.3F);
}

Region best_hand_region(const Patchwork& work, const std::vector<Region>& seeds) {
  if (work.seams.empty()) return {};
  const RegionSearch search(work);
  std::set<Region> tried;
  Region best;
  float best_plausibility = least_plausibility;
  for (const Region& seed : seeds) {
    Region region = search.main_part(seed);
    for (int round = 0; round < most_rounds && !region.empty() && tried.insert(region).second; ++round) {
      region = search.main_part(search.recut(region));
      const float plausibility = search.plausibility(region);
      if (plausibility > best_plausibility) {
        best = region;
        best_plausibility = plausibility;
      }
    }
  }
  return best.empty() ? best : with_other_hand(search, work, best);
}

}  // namespace arsl
