// A layer made ready to run: its method chosen and its weights packed. Steps are shared by all threads.
#pragma once

#include "engine/cpu/kernels/kernels.h"
#include "engine/cpu/memory.h"
#include "graph/fusion.h"

namespace arsl::cpu {

// The maps of consecutive pictures, channels last. Rows are counted on from one picture into the next.
struct Map {
  Pixels pixels;
  int width = 0;
  int first_row = 0;  // the row at pixels.data

  ptrdiff_t row_stride() const { return pixels.stride * width; }
  // The pixels from this one on; none if the map is absent.
  Pixels at(int row, int x = 0) const {
    if (pixels.data == nullptr) return {};
    return {pixels[ptrdiff_t{row - first_row} * width + x], pixels.stride};
  }
};

// One of `count` nearly equal parts.
struct Share {
  int index = 0;
  int count = 1;

  Range of(Range whole) const {
    return {whole.first + whole.size() * index / count, whole.first + whole.size() * (index + 1) / count};
  }
};

// One thread's temporary memory.
struct Scratch {
  Floats input;
  Floats output;
  Floats work;
  Floats weights;
  std::vector<int> offsets;
};

struct Job {
  Map in;
  Map second;
  Map third;
  Map out;
  Range rows;     // of the output
  Share columns;  // of its channels, for steps that can divide them
  Share tiles;    // of those that cover the rows, for steps that work in tiles
  Scratch* scratch;
  const Pictures* pictures;
  size_t first_picture;
};

enum class Division {
  none,      // whole pictures only
  tiles,     // a share of the tiles of whole pictures
  any_rows,  // any rows, from anywhere in the input
  rows,      // any rows, from only the input rows under their windows
};

struct Traits {
  std::string method;
  Division division = Division::rows;
  size_t packed_words = 0;  // of a product's weights; only products can divide their columns
  int product_rows = 0;     // how often one picture uses each of those weights
};

class Step {
 public:
  virtual ~Step() = default;
  virtual Traits traits() const = 0;
  // Hears of the coming call, and whether it follows others, and may do set-up that only that much work
  // repays.
  virtual void expect(size_t /*pictures*/, bool /*again*/) {}
  virtual void run(const Job& job) const = 0;
};

// A product clamps its output in registers, and leaves SiLU to `activate`.
Clamp clamp_of(Activation activation);
// In place, for output that is still in the cache. Does nothing for a clamp.
void activate(const Kernels& kernels, Activation activation, Pixels output, int pixels, Range channels);

// The input rows under the windows of these output rows of one picture, whether or not they exist.
Range rows_under(const Layer& layer, Range rows);

// The part of `range` in [0, extent).
Range clip(Range range, int extent);

// Calls visit(picture, its rows counted from its own top) for each picture that `rows` touches.
template <typename Visit>
void for_each_picture(Range rows, int height, Visit visit) {
  for (int picture = rows.first / height; picture * height < rows.end; ++picture) {
    visit(picture, clip({rows.first - picture * height, rows.end - picture * height}, height));
  }
}

// How Winograd covers one axis of the output.
struct Tiling {
  int points;   // inputs of a tile
  int outputs;  // of a tile
  int tiles;
};

// A window of one tap has tiles of one point, whatever is asked.
Tiling tiling_of(int taps, int extent, int points);

// `ranges` is what `calibrate` measured for the layer's input; int8 needs it.
std::unique_ptr<Step> make_direct(const Layer& layer, const Kernels& kernels, Precision precision,
                                  const Tensor* ranges);
std::unique_ptr<Step> make_winograd(const Layer& layer, const Kernels& kernels, int points);
std::unique_ptr<Step> make_onednn(const Layer& layer, const Kernels& kernels);
std::unique_ptr<Step> make_depthwise(const Layer& layer, const Kernels& kernels);
std::unique_ptr<Step> make_elementwise(const Layer& layer, const Kernels& kernels);
std::unique_ptr<Step> make_pool(const Layer& layer, const Kernels& kernels);
std::unique_ptr<Step> make_pad(const Layer& layer);
std::unique_ptr<Step> make_upsample(const Layer& layer);
std::unique_ptr<Step> make_channel_pool(const Layer& layer, const Kernels& kernels);
std::unique_ptr<Step> make_pixel_gate(const Layer& layer, const Kernels& kernels);
std::unique_ptr<Step> make_attention(const Layer& layer, const Kernels& kernels);
std::unique_ptr<Step> make_input(const Layer& layer, const Normalisation& normalisation);

// Chooses the cheapest method for each layer, and packs the weights on every thread.
std::vector<std::unique_ptr<Step>> make_steps(const std::vector<Layer>& layers, const Network& network,
                                              const Kernels& kernels, Precision precision);

}  // namespace arsl::cpu
