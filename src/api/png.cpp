#include "brook/png.hpp"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <cmath>

#include "api/state.h"

void brook::write_png(const char* path, const stream& image) {
    using freshet::runtime::Error;
    const freshet::runtime::Stream& contents = freshet::api::state_of(image, "write_png").stream;
    const auto& components = contents.element().components;
    const bool holds_floats =
        std::all_of(components.begin(), components.end(),
                    [](const auto& one) { return one.scalar == freshet::ir::Scalar::F32; });
    if (contents.rank() != 2 || components.size() > 4 || !holds_floats) {
        throw Error(
            fmt::format("write_png needs rank 2 and one to four floats an element, unlike {}",
                        contents.describe()));
    }
    std::vector<float> levels(freshet::runtime::count(contents.extents()) * components.size());
    contents.write_to_host(levels.data());
    std::vector<png_byte> pixels(levels.size());
    std::transform(levels.begin(), levels.end(), pixels.begin(), [](float level) {
        return static_cast<png_byte>(level > 0 ? std::lround(255 * std::min(level, 1.0F)) : 0);
    });

    constexpr png_uint_32 kFormats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                        PNG_FORMAT_RGBA};
    png_image header{};
    header.version = PNG_IMAGE_VERSION;
    header.width = contents.extents()[0];
    header.height = contents.extents()[1];
    header.format = kFormats[components.size() - 1];
    if (pixels.empty()) throw Error(fmt::format("{} is empty", contents.describe()));
    if (png_image_write_to_file(&header, path, 0, pixels.data(), 0, nullptr) == 0)
        throw Error(fmt::format("cannot write '{}': {}", path, header.message));
}
