// A convolution of stride 1 by Winograd's method: tiles and filters become values at a few points, where a
// convolution is one product for each point. A 3×3 window on 6×6 points multiplies a quarter as much.
#include <cmath>

#include "engine/cpu/steps/panels.h"

namespace arsl::cpu {
namespace {

constexpr size_t large_weights = 1 << 19;
constexpr size_t tiles_worth_storing = 64;

// Row p takes a filter's taps to point p: its powers, over its distances from the other finite points.
std::vector<std::vector<float>> filter_transform(int points, int taps) {
  std::vector<double> finite;
  if (points > 1) finite.push_back(0);
  for (int k = 0; k < points / 2 - 1; ++k) {
    finite.insert(finite.end(), {winograd_roots(points)[k], -winograd_roots(points)[k]});
  }
  std::vector<std::vector<float>> rows(points, std::vector<float>(taps));
  for (size_t p = 0; p < finite.size(); ++p) {
    double distances = 1;
    for (size_t other = 0; other < finite.size(); ++other)
      distances *= other == p ? 1 : finite[p] - finite[other];
    for (int tap = 0; tap < taps; ++tap)
      rows[p][tap] = static_cast<float>(std::pow(finite[p], tap) / distances);
  }
  rows.back().back() = 1;
  return rows;
}

class Winograd : public Step {
 public:
  Winograd(const Layer& layer, const Kernels& kernels, int points)
      : layer_(layer),
        kernels_(kernels),
        padding_(layer.padding()),
        down_(tiling_of(layer.node.window.height, layer.out.height, points)),
        across_(tiling_of(layer.node.window.width, layer.out.width, points)),
        points_(down_.points * across_.points),
        panels_(kernels, layer.in.channels, layer.out.channels),
        input_stride_(round_up(layer.in.channels, kernels.lanes)),
        filter_down_(filter_transform(down_.points, layer.node.window.height)),
        filter_across_(filter_transform(across_.points, layer.node.window.width)),
        taps_(layer.taps() * panels_.size()),
        bias_(with_slack(layer.after.shift)),
        zeros_(bias_.size()) {
    Panels filters = panels_;
    filters.depth *= layer.taps();
    std::vector<float> filter(filters.depth);
    for (int column = 0; column < filters.columns; ++column) {
      read_filter(layer, column, filter);
      filters.put(column, filter.data(), taps_.data());
    }
  }

  Traits traits() const override {
    return {fmt::format("winograd {}x{}", down_.points, across_.points), Division::tiles, weight_count(),
            down_.tiles * across_.tiles};
  }

  // At the points, weights take up to four times the memory. For a few tiles, making them as they are needed
  // is quicker than storing them, and if they are large, even than fetching them. The bits are the same.
  void expect(size_t pictures, bool again) override {
    const bool many_tiles = pictures * down_.tiles * across_.tiles >= tiles_worth_storing;
    const bool worth_storing = many_tiles || (again && weight_count() < large_weights);
    if (stored() || !worth_storing) return;
    weights_ = Floats(weight_count());
    Floats work;
    for (int column = 0; column < panels_.columns; column += panels_.width) {
      transform_panel(column, work, [&](int point, std::span<const float> panel) {
        std::ranges::copy(panel, weights_.data() + point * panels_.size() + panels_.offset(column));
      });
    }
    taps_ = {};
  }

  void run(const Job& job) const override {
    const Range tiles = job.tiles.of({0, job.rows.size() / layer_.out.height * down_.tiles * across_.tiles});
    const int blocks = divide_up(tiles.size(), block_tiles());
    for (int block = 0; block < blocks; ++block) {
      const Range sixes = Share{block, blocks}.of({0, divide_up(tiles.size(), 6)});  // the kernel's rows
      run_block(job, {tiles.first + 6 * sixes.first, std::min(tiles.first + 6 * sixes.end, tiles.end)});
    }
  }

 private:
  struct Tile {
    int picture;
    int y;  // of its first output
    int x;
  };

  size_t weight_count() const { return points_ * panels_.size(); }
  bool stored() const { return weights_.size() > 0; }

  // Calls use(point, the weights there) for the panel that starts at this column.
  template <typename Use>
  void transform_panel(int column, Floats& work, Use use) const {
    const int count = panels_.depth * panels_.width_at(column);
    const int row_count = layer_.node.window.width * count;
    float* panel = work.at_least(count + row_count);
    float* half = panel + count;
    int point = 0;
    for (const std::vector<float>& down : filter_down_) {
      kernels_.combine({taps_.data() + layer_.taps() * panels_.offset(column), row_count}, down, row_count,
                       half);
      for (const std::vector<float>& across : filter_across_) {
        kernels_.combine({half, count}, across, count, panel);
        use(point++, std::span(panel, count));
      }
    }
  }

  // Few tiles keep the points in the cache; many spread the cost of fetching the weights.
  int block_tiles() const { return (weight_count() < large_weights ? 3 : 9) * kernels_.lanes; }

  Tile tile_at(int index) const {
    const int row = index / across_.tiles;
    return {row / down_.tiles, row % down_.tiles * down_.outputs, index % across_.tiles * across_.outputs};
  }

  // `points` has a pixel for each point of the tile.
  void to_points(const Job& job, Tile tile, float* half, Pixels points) const {
    const int top = tile.y - padding_.top;
    const int left = tile.x - padding_.left;
    const Range rows = clip({-top, layer_.in.height - top}, down_.points);
    const Range columns = clip({-left, layer_.in.width - left}, across_.points);
    const Pixels corner = job.in.at(tile.picture * layer_.in.height + top + rows.first, left + columns.first);
    const ptrdiff_t half_row = across_.points * input_stride_ + slack;
    kernels_.to_points[down_.points / 2]({.input = {corner.data, job.in.row_stride(), corner.stride},
                                          .output = {half, half_row, input_stride_},
                                          .lines = columns.size(),
                                          .channels = layer_.in.channels,
                                          .inside = rows});
    kernels_.to_points[across_.points / 2](
        {.input = {half, input_stride_, half_row},
         .output = {points.data, points.stride, across_.points * points.stride},
         .lines = down_.points,
         .channels = layer_.in.channels,
         .inside = columns});
  }

  void from_points(const Job& job, Tile tile, Range columns, float* half, Pixels points) const {
    const int row = tile.picture * layer_.out.height + tile.y;
    const auto grid = [&](const Map& map) {
      const Pixels corner = map.at(row, tile.x);
      return corner.data == nullptr ? Grid{}
                                    : Grid{corner.data + columns.first, corner.stride, map.row_stride()};
    };
    const int rows = std::min(down_.outputs, layer_.out.height - tile.y);
    const int pixels = std::min(across_.outputs, layer_.out.width - tile.x);
    const ptrdiff_t half_row = across_.points * panels_.padded_columns + slack;
    kernels_.from_points[down_.points / 2](
        {.input = {points.data + columns.first, across_.points * points.stride, points.stride},
         .output = {half, half_row, panels_.padded_columns},
         .lines = across_.points,
         .channels = columns.size(),
         .inside = {0, rows},
         .outputs = down_.outputs});
    kernels_.from_points[across_.points / 2]({.input = {half, panels_.padded_columns, half_row},
                                              .output = grid(job.out),
                                              .lines = rows,
                                              .channels = columns.size(),
                                              .inside = {0, pixels},
                                              .outputs = across_.outputs,
                                              .bias = bias_.data() + columns.first,
                                              .residual = grid(job.second),
                                              .clamp = clamp_of(layer_.after.activation)});
    for (int y = row; y < row + rows; ++y)
      activate(kernels_, layer_.after.activation, job.out.at(y, tile.x), pixels, columns);
  }

  // A matrix for each point, with a row for each tile. The gap keeps the points in different cache sets.
  Pixels matrices(Floats& memory, int tiles, int row_stride) const {
    const ptrdiff_t stride = round_up(tiles * row_stride, 2 * slack) + slack;
    return {memory.at_least(points_ * stride), stride};
  }

  void multiply(Pixels inputs, Pixels outputs, Range columns, Scratch& scratch) const {
    const auto at_point = [&](int point, const float* weights, Range part) {
      kernels_.multiply[static_cast<int>(Precision::f32)]({.input = inputs[point],
                                                           .offsets = scratch.offsets.data(),
                                                           .rows = static_cast<int>(scratch.offsets.size()),
                                                           .depth = panels_.depth,
                                                           .weights = weights,
                                                           .panel_width = panels_.width,
                                                           .columns = part,
                                                           .output = {outputs[point], panels_.padded_columns},
                                                           .bias = zeros_.data()});
    };
    if (stored()) {
      const float* weights = weights_.data() + panels_.offset(columns.first);
      for (int point = 0; point < points_; ++point)
        at_point(point, weights + point * panels_.size(), columns);
      return;
    }
    for (int column = columns.first; column < columns.end; column += panels_.width) {
      transform_panel(column, scratch.weights, [&](int point, std::span<const float> panel) {
        at_point(point, panel.data(), {column, column + panels_.width_at(column)});
      });
    }
  }

  void run_block(const Job& job, Range tiles) const {
    Scratch& scratch = *job.scratch;
    const Range columns = panels_.columns_of(job.columns);
    const int output_stride = panels_.padded_columns;
    const Pixels inputs = matrices(scratch.input, tiles.size(), input_stride_);
    const Pixels outputs = matrices(scratch.output, tiles.size(), output_stride);
    float* half = scratch.work.at_least(points_ * (std::max(input_stride_, output_stride) + size_t{slack}));
    scratch.offsets.resize(tiles.size());
    for (int i = 0; i < tiles.size(); ++i) {
      scratch.offsets[i] = i * input_stride_;
      to_points(job, tile_at(tiles.first + i), half, {inputs.data + scratch.offsets[i], inputs.stride});
    }
    multiply(inputs, outputs, columns, scratch);
    for (int i = 0; i < tiles.size(); ++i) {
      from_points(job, tile_at(tiles.first + i), columns, half,
                  {outputs.data + i * output_stride, outputs.stride});
    }
  }

  const Layer& layer_;
  const Kernels& kernels_;
  Border padding_;
  Tiling down_;
  Tiling across_;
  int points_;
  Panels panels_;  // of one point
  int input_stride_;
  std::vector<std::vector<float>> filter_down_;
  std::vector<std::vector<float>> filter_across_;
  Floats taps_;     // in panels, until the weights are stored
  Floats weights_;  // in panels, point after point
  std::vector<float> bias_;
  std::vector<float> zeros_;
};

}  // namespace

std::unique_ptr<Step> make_winograd(const Layer& layer, const Kernels& kernels, int points) {
  return std::make_unique<Winograd>(layer, kernels, points);
}

}  // namespace arsl::cpu
