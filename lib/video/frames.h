// Where frames come from: a video file, a folder of pictures or a camera.
#pragma once

#include "media/media.h"

namespace arsl {

// Loads the module if need be.
const MediaFunctions& media_functions();

// A number names a camera, as does a device such as /dev/video0.
bool names_camera(const std::string& source);

// `frame_rate` is that of a folder, 30 if not given; the others have times of their own. Anything that cannot
// be opened is an InputError.
std::unique_ptr<FrameSource> open_frames(const std::string& source, std::optional<double> frame_rate = {});

}  // namespace arsl
