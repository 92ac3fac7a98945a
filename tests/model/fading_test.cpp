#include "model/fitting.h"
#include "support/support.h"

namespace arsl {
namespace {

TEST(Fading, ShrinksEveryChangeButMirroringOverTheLastEpochs) {
  FitOptions options{.train = {.epochs = 6, .batch_size = 10},
                     .augment = {.shift = 0.2, .rotation = 20, .mirror = 0.5, .background = 0.1}};
  EXPECT_EQ(augmentation_at(options, 100, 59), options.augment);
  options.fading_epochs = 4;
  EXPECT_EQ(augmentation_at(options, 100, 20), options.augment);
  EXPECT_EQ(augmentation_at(options, 100, 40),
            (AugmentOptions{.shift = 0.1, .rotation = 10, .mirror = 0.5, .background = 0.05}));
}

}  // namespace
}  // namespace arsl
