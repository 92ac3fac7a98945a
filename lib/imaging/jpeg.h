// JPEG through libjpeg-turbo itself, because OpenCV returns a cut-off file as a success.
#pragma once

#include "imaging/decode.h"

namespace arsl {

DecodedPicture decode_jpeg(std::string_view bytes, int needed_size);

}  // namespace arsl
