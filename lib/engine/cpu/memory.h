// Aligned memory for weights and maps.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace arsl::cpu {

// What a kernel may read or write past the end of its data: one vector of the widest kind.
constexpr int slack = 16;

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int multiple) { return divide_up(value, multiple) * multiple; }

// Zeros, followed by slack. Pages cost nothing until they are touched, and are huge where the system allows.
class Floats {
 public:
  Floats() = default;
  explicit Floats(size_t count);

  float* data() const { return data_; }
  size_t size() const { return size_; }
  // Room for `count` floats. The contents are lost if it has to grow.
  float* at_least(size_t count);

 private:
  std::shared_ptr<void> mapping_;
  float* data_ = nullptr;
  size_t size_ = 0;
};

// A value for each channel, followed by slack.
std::vector<float> with_slack(std::vector<float> values);

}  // namespace arsl::cpu
