#include "engine/mirroring.h"

#include <algorithm>

namespace arsl {
namespace {

void mirror(std::span<uint8_t> rgb, size_t size) {
  for (size_t y = 0; y < size; ++y) {
    uint8_t* row = &rgb[y * size * 3];
    for (size_t x = 0; x < size / 2; ++x)
      std::swap_ranges(row + 3 * x, row + 3 * x + 3, row + 3 * (size - 1 - x));
  }
}

class MirroringEngine : public Engine {
 public:
  MirroringEngine(std::unique_ptr<Engine> engine, int size) : engine_(std::move(engine)), size_(size) {}

  std::vector<Tensor> run(const Pictures& pictures, Progress* progress) override {
    const auto read_mirrored = [&](size_t index, std::span<uint8_t> rgb) {
      pictures.read(index, rgb);
      mirror(rgb, size_);
    };
    const std::vector<Tensor> mirrored = engine_->run({pictures.count, read_mirrored}, nullptr);
    std::vector<Tensor> outputs = engine_->run(pictures, progress);
    for (size_t i = 0; i < outputs.size(); ++i) {
      std::vector<float>& values = outputs[i].values;
      std::ranges::transform(values, mirrored[i].values, values.begin(),
                             [](float a, float b) { return (a + b) / 2; });
    }
    return outputs;
  }

 private:
  std::unique_ptr<Engine> engine_;
  size_t size_;
};

}  // namespace

std::unique_ptr<Engine> with_mirroring(std::unique_ptr<Engine> engine, int size) {
  return std::make_unique<MirroringEngine>(std::move(engine), size);
}

}  // namespace arsl
