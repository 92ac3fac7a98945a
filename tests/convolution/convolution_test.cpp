#include "convolution/convolution.h"
#include "convolution/winograd.h"
#include "core/random.h"
#include "support/support.h"

namespace arsl::training {
namespace {

using Values = std::vector<float>;

Values noise(size_t count, Random& random) {
  Values values(count);
  for (float& value : values) value = static_cast<float>(random.uniform(-1, 1));
  return values;
}

Convolution random_shape(Random& random) {
  const auto pick = [&](std::initializer_list<int> values) {
    return *(values.begin() + random.below(values.size()));
  };
  const bool depthwise = random.chance(0.25);
  const Window window =
      random.chance(0.5) ? square(3) : Window{pick({1, 1, 3, 5}), pick({1, 1, 3}), pick({1, 2})};
  Node node{.op = Op::conv, .channels = pick({16, 32, 16, 43}), .window = window};
  const Shape input{pick({1, 2, 3, 5, 9}), pick({1, 2, 4, 7}), depthwise ? node.channels : pick({16, 16, 3})};
  if (input.height >= window.height && input.width >= window.width)
    node.window.padding = static_cast<Padding>(random.below(3));
  return {1 + random.below(3),
          input,
          shape_after_window(node, input),
          node.window,
          padding_of(node.window, input.height, input.width),
          depthwise};
}

// Calls term(input index, weight index, output index) for every product in the definition of a convolution.
template <typename Term>
void for_each_term(const Convolution& shape, Term term) {
  const int depth = shape.depthwise ? 1 : shape.input.channels;
  const int taps = shape.window.height * shape.window.width;
  for (size_t out = 0; out < shape.pictures * shape.output.size(); ++out) {
    const auto channel = static_cast<int>(out % shape.output.channels);
    const auto pixel = static_cast<int>(out / shape.output.channels % shape.output.pixels());
    for (int tap = 0; tap < taps; ++tap) {
      const int y =
          pixel / shape.output.width * shape.window.stride - shape.padding.top + tap / shape.window.width;
      const int x =
          pixel % shape.output.width * shape.window.stride - shape.padding.left + tap % shape.window.width;
      if (y < 0 || y >= shape.input.height || x < 0 || x >= shape.input.width) continue;
      const size_t in =
          out / shape.output.size() * shape.input.size() + (y * shape.input.width + x) * shape.input.channels;
      for (int c = 0; c < depth; ++c)
        term(in + (shape.depthwise ? channel : c), (channel * taps + tap) * depth + c, out);
    }
  }
}

void expect_definition(const Convolution& shape, Random& random) {
  const Values input = noise(shape.pictures * shape.input.size(), random);
  const Values gradient = noise(shape.pictures * shape.output.size(), random);
  const Values weights = noise(shape.output.channels * shape.window.height * shape.window.width *
                                   (shape.depthwise ? 1 : shape.input.channels),
                               random);
  std::array expected{Values(gradient.size()), Values(input.size()), Values(weights.size())};
  for_each_term(shape, [&](size_t in, size_t weight, size_t out) {
    expected[0][out] += input[in] * weights[weight];
    expected[1][in] += gradient[out] * weights[weight];
    expected[2][weight] += gradient[out] * input[in];
  });
  std::array found{Values(gradient.size(), NAN), Values(input.size(), NAN), Values(weights.size(), NAN)};
  convolve(shape, input.data(), weights.data(), found[0].data());
  convolve_backward(shape, {input.data(), weights.data(), gradient.data(), found[1].data(), found[2].data()});
  Values alone(weights.size(), NAN);
  convolve_backward(shape, {input.data(), weights.data(), gradient.data(), nullptr, alone.data()});
  EXPECT_EQ(alone, found[2]);
  for (size_t i = 0; i < found.size(); ++i)
    EXPECT_THAT(found[i], testing::Pointwise(testing::FloatNear(5e-4F), expected[i])) << i;
}

TEST(TrainingConvolution, EqualsTheDefinitionInBothPasses) {
  Random random(0);
  std::map<int, int> tiles;
  for (int i = 0; i < 150; ++i) {
    SCOPED_TRACE(i);
    const Convolution shape = random_shape(random);
    ++tiles[winograd_tile(shape)];
    expect_definition(shape, random);
  }
  EXPECT_EQ(tiles.size(), 3);
}

TEST(TrainingConvolution, SumsOverSeveralGroupsOfPictures) {
  Random random(1);
  expect_definition({300, {2, 2, 16}, {2, 2, 16}, square(3), {1, 1, 1, 1}}, random);
  expect_definition({700, {5, 5, 64}, {1, 1, 2}, square(5, 1, Padding::valid), {}}, random);
}

}  // namespace
}  // namespace arsl::training
