#include "imaging/patches.h"

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>

namespace arsl {
namespace {

using Pixels = cv::Mat_<cv::Vec3b>;
using Planes = std::array<cv::Mat_<float>, 3>;

constexpr double wanted_patches = 400;
constexpr float luma_weight = 0.35F;  // shading changes luma within one surface

// The mean colour and position, in pixels, of each label. The area counts pixels.
std::vector<Patch> measure(const Pixels& pixels, const cv::Mat_<int>& labels, size_t count) {
  std::vector<std::array<int, 6>> sums(count);
  for (int y = 0; y < pixels.rows; ++y) {
    const cv::Vec3b* row = pixels[y];
    const int* label = labels[y];
    for (int x = 0; x < pixels.cols; ++x) {
      const std::array<int, 6> values{row[x][0], row[x][1], row[x][2], x, y, 1};
      std::ranges::transform(sums[label[x]], values, sums[label[x]].begin(), std::plus<>());
    }
  }
  std::vector<Patch> patches;
  patches.reserve(count);
  for (const auto& [luma, red, blue, x, y, area] : sums) {
    const float each = 1.F / std::max(area, 1);
    patches.push_back({cv::Vec3f(luma, red, blue) * each, cv::Point2f(x, y) * each, 1.F * area});
  }
  return patches;
}

// Each patch takes the pixels around it to which it is the nearest, in colour and position together.
void claim_pixels(const Planes& planes, const std::vector<Patch>& patches, int spacing,
                  cv::Mat_<int>& labels) {
  const float stiffness = 25.F / (spacing * spacing);
  cv::Mat_<float> nearest(labels.size(), FLT_MAX);
  for (int index = 0; index < std::ssize(patches); ++index) {
    const Patch& patch = patches[index];
    if (patch.area == 0) continue;
    const cv::Rect reach = cv::Rect(cvRound(patch.centre.x) - spacing, cvRound(patch.centre.y) - spacing,
                                    2 * spacing, 2 * spacing) &
                           cv::Rect({}, labels.size());
    for (int y = reach.y; y < reach.br().y; ++y) {
      const std::array<const float*, 3> row{planes[0][y], planes[1][y], planes[2][y]};
      float* best = nearest[y];
      int* label = labels[y];
#pragma omp simd
      for (int x = reach.x; x < reach.x + reach.width; ++x) {
        const float luma = (row[0][x] - patch.colour[0]) * luma_weight;
        const float red = row[1][x] - patch.colour[1];
        const float blue = row[2][x] - patch.colour[2];
        const float across = x - patch.centre.x;
        const float down = y - patch.centre.y;
        const float distance =
            luma * luma + red * red + blue * blue + stiffness * (across * across + down * down);
        label[x] += (index - label[x]) * static_cast<int>(distance < best[x]);
        best[x] = std::min(distance, best[x]);
      }
    }
  }
}

cv::Mat_<int> cluster(const Pixels& pixels, size_t& count) {
  const int spacing = std::max(4, cvRound(std::sqrt(pixels.total() / wanted_patches)));
  const int columns = (pixels.cols + spacing - 1) / spacing;
  cv::Mat_<int> labels(pixels.size());
  for (int y = 0; y < labels.rows; ++y) {
    for (int x = 0; x < labels.cols; ++x) labels(y, x) = y / spacing * columns + x / spacing;
  }
  count = labels(labels.rows - 1, labels.cols - 1) + 1;
  Planes planes;
  cv::split(cv::Mat_<cv::Vec3f>(pixels), planes.data());
  for (int round = 0; round < 3; ++round)
    claim_pixels(planes, measure(pixels, labels, count), spacing, labels);
  return labels;
}

float colour_step(const cv::Vec3f& from, const cv::Vec3f& to) {
  cv::Vec3f step = shade_free(from) - shade_free(to);
  step[0] *= 1.5F;  // a sudden change of luma is an edge, not shading
  return std::sqrt(step.dot(step));
}

// The pixels along one seam, a little way into each side so that a blurred edge counts in full.
struct SeamSamples {
  int other;
  int count = 0;
  cv::Vec3i near;
  cv::Vec3i far;
};

std::vector<std::vector<SeamSamples>> sample_seams(const Pixels& pixels, const cv::Mat_<int>& labels,
                                                   size_t count) {
  std::vector<std::vector<SeamSamples>> samples(count);
  const auto inside = [&](cv::Point at) {
    return pixels(std::clamp(at.y, 0, pixels.rows - 1), std::clamp(at.x, 0, pixels.cols - 1));
  };
  const auto sample = [&](cv::Point low, cv::Point high) {
    if (labels(low) > labels(high)) std::swap(low, high);
    std::vector<SeamSamples>& known = samples[labels(low)];
    auto seam = std::ranges::find(known, labels(high), &SeamSamples::other);
    if (seam == known.end()) seam = known.insert(seam, {labels(high)});
    ++seam->count;
    seam->near += inside(2 * low - high);
    seam->far += inside(2 * high - low);
  };
  for (int y = 0; y < labels.rows; ++y) {
    for (int x = 0; x < labels.cols; ++x) {
      if (x > 0 && labels(y, x) != labels(y, x - 1)) sample({x, y}, {x - 1, y});
      if (y > 0 && labels(y, x) != labels(y - 1, x)) sample({x, y}, {x, y - 1});
    }
  }
  return samples;
}

std::vector<Seam> find_seams(const Pixels& pixels, const cv::Mat_<int>& labels, size_t count) {
  const auto samples = sample_seams(pixels, labels, count);
  const float side = std::sqrt(1.F * pixels.total());
  std::vector<Seam> seams;
  for (int first = 0; first < std::ssize(samples); ++first) {
    for (const SeamSamples& seam : samples[first]) {
      const float step = colour_step(cv::Vec3f(seam.near) / seam.count, cv::Vec3f(seam.far) / seam.count);
      seams.push_back({first, seam.other, seam.count / side, step});
    }
  }
  return seams;
}

}  // namespace

cv::Vec3f shade_free(const cv::Vec3f& ycrcb) {
  const float level = ycrcb[0] + 40;  // the offset keeps noise in the dark from looking like colour
  return {16 * std::log(level), 180 * (ycrcb[1] - 128) / level, 180 * (ycrcb[2] - 128) / level};
}

Patchwork cut_into_patches(const Pixels& ycrcb) {
  size_t count = 0;
  const cv::Mat_<int> labels = cluster(ycrcb, count);
  std::vector<Patch> patches = measure(ycrcb, labels, count);
  for (Patch& patch : patches) {
    patch.centre = {(patch.centre.x + 0.5F) / labels.cols, (patch.centre.y + 0.5F) / labels.rows};
    patch.area /= labels.total();
  }
  for (const cv::Mat_<int>& edge :
       {labels.row(0), labels.row(labels.rows - 1), labels.col(0), labels.col(labels.cols - 1)}) {
    for (const int label : edge) patches[label].frame += 0.5F / (labels.rows + labels.cols);
  }
  return {labels, std::move(patches), find_seams(ycrcb, labels, count)};
}

}  // namespace arsl
