// Runs the gallery as its users do, and holds the results against physics and mathematics.
#include <gmock/gmock.h>
#include <png.h>

#include <array>
#include <cmath>
#include <complex>
#include <filesystem>
#include <fstream>
#include <numbers>

#include "host/process.h"

namespace freshet {
namespace {

using testing::HasSubstr;

constexpr double kCourant = 0.7;
constexpr int kStepsPerSample = 4;

class Picture {
public:
    explicit Picture(const char* path) {
        header_.version = PNG_IMAGE_VERSION;
        if (png_image_begin_read_from_file(&header_, path) == 0)
            throw std::runtime_error(header_.message);
        header_.format = PNG_FORMAT_RGB;
        pixels_.resize(width() * height());
        png_image_finish_read(&header_, nullptr, pixels_.data(), 0, nullptr);
    }

    int width() const { return header_.width; }
    int height() const { return header_.height; }
    std::array<uint8_t, 3> at(int x, int y) const { return pixels_.at(y * width() + x); }
    int brightness(int x, int y) const { return at(x, y)[0] + at(x, y)[1] + at(x, y)[2]; }

private:
    png_image header_{};
    std::vector<std::array<uint8_t, 3>> pixels_;
};

class Gallery : public testing::Test {
protected:
    Gallery() { std::filesystem::current_path(folder_.path()); }
    ~Gallery() override { std::filesystem::current_path(before_); }

    /// What the example prints, all of which `run_all` sends to stderr.
    static std::string run(const std::string& name, const host::Command& arguments = {}) {
        host::Command command = {FRESHET, "run", EXAMPLES "/" + name + ".br"};
        command.insert(command.end(), arguments.begin(), arguments.end());
        testing::internal::CaptureStderr();
        const bool succeeded = host::run_all({command});
        std::string output = testing::internal::GetCapturedStderr();
        EXPECT_TRUE(succeeded) << output;
        return output;
    }

    static std::vector<double> probe_history(const host::Command& arguments) {
        run("fdtd", arguments);
        std::ifstream file("fdtd.csv");
        std::vector<double> history;
        for (std::string line; std::getline(file, line);)
            history.push_back(std::stod(line.substr(line.find(',') + 1)));
        return history;
    }

private:
    std::filesystem::path before_ = std::filesystem::current_path();
    host::Scratch folder_;
};

/// The strength of `frequency`, in cycles a step, through a Hann window.
double strength(const std::vector<double>& history, double frequency) {
    std::complex<double> sum;
    for (size_t i = 0; i < history.size(); ++i) {
        const double window = std::pow(std::sin(std::numbers::pi * i / history.size()), 2);
        sum +=
            history[i] * std::polar(window, 2 * std::numbers::pi * frequency * kStepsPerSample * i);
    }
    return std::abs(sum);
}

TEST_F(Gallery, ACavityRingsAtItsAnalyticResonances) {
    // 70 by 40 nodes, with the walls on the outer ones.
    const std::vector<double> history = probe_history({"cavity", "40", "8000"});
    for (const auto& [m, n] : {std::pair{1, 1}, {3, 1}, {1, 2}}) {
        const double exact = kCourant / 2 * std::hypot(m / 69.0, n / 39.0);
        int peak = -40;  // in thousandths of the exact frequency
        double most = 0;
        for (int off = -40; off <= 40; ++off) {
            const double here = strength(history, exact * (1 + off / 1000.0));
            if (here > most) std::tie(most, peak) = std::pair(here, off);
        }
        EXPECT_LT(std::abs(peak), 10) << "mode " << m << ", " << n;
        RecordProperty("mode_" + std::to_string(10 * m + n), peak);
    }
}

TEST_F(Gallery, TheAbsorberReflectsLessThanMinus60Decibels) {
    // In the small grid the probe is 3 cells from the absorber; no echo reaches it in the large.
    const std::vector<double> near = probe_history({"vacuum", "60", "400"});
    const std::vector<double> far = probe_history({"vacuum", "320", "400"});
    ASSERT_EQ(near.size(), 100U);
    ASSERT_EQ(far.size(), 100U);
    double signal = 0;
    double echo = 0;
    for (size_t i = 0; i < far.size(); ++i) {
        signal = std::max(signal, std::abs(far[i]));
        echo = std::max(echo, std::abs(near[i] - far[i]));
    }
    const double decibels = 20 * std::log10(echo / signal);
    EXPECT_LT(decibels, -60);
    RecordProperty("decibels", static_cast<int>(decibels));
}

TEST_F(Gallery, TheLensGathersLightOnItsAxis) {
    run("fdtd", {"lens", "300"});
    const Picture picture("fdtd.png");
    const auto light_in_row = [&](int y) {
        int sum = 0;
        for (int x = 380; x < 480; ++x) sum += picture.brightness(x, y);
        return sum;
    };
    EXPECT_GT(light_in_row(150), 2 * light_in_row(60));
}

TEST_F(Gallery, TheMandelbrotSetHasItsKnownArea) {
    run("mandelbrot");
    const Picture picture("mandelbrot.png");
    int black = 0;
    for (int y = 0; y < picture.height(); ++y) {
        for (int x = 0; x < picture.width(); ++x) black += picture.brightness(x, y) == 0;
    }
    EXPECT_NEAR(black * std::pow(3.6 / picture.width(), 2), 1.5066, 0.02);
}

TEST_F(Gallery, TheJuliaSetOfZeroIsTheUnitDisc) {
    run("julia", {"0", "0"});
    const Picture picture("julia.png");
    int white = 0;
    for (int x = 0; x < picture.width(); ++x) white += picture.brightness(x, 300) == 3 * 255;
    EXPECT_NEAR(white * 3.3 / picture.width(), 2, 0.01);
}

TEST_F(Gallery, TreesFindTheSameCollisionsAsBruteForce) {
    const std::string touching = run("collision");
    EXPECT_THAT(touching, HasSubstr("the same as by brute force"));
    EXPECT_GT(std::stoi(touching), 1000);
    EXPECT_THAT(run("collision", {"2"}), testing::StartsWith("0 pairs touch, the same"));
}

TEST_F(Gallery, TheRayTracersMirrorShowsTheSky) {
    run("ray_tracer", {"1"});
    const Picture picture("ray_tracer.png");
    const std::array<uint8_t, 3> mirror = picture.at(450, 160);
    EXPECT_GT(mirror[2], mirror[0] + 80);
    const std::array<uint8_t, 3> green_ball = picture.at(290, 400);
    EXPECT_GT(green_ball[1], std::max(green_ball[0], green_ball[2]) + 50);
}

TEST_F(Gallery, SegmentationRecoversTheHiddenShapes) {
    const std::string output = run("segmentation");
    EXPECT_GT(std::stod(output), 99);
    EXPECT_THAT(output, HasSubstr("grey levels 0.60 and 0.40"));
}

TEST_F(Gallery, TheFftAgreesWithTheDefinition) {
    // The values compared are near 10,000.
    EXPECT_LT(std::stod(run("fft")), 0.05);
}

}  // namespace
}  // namespace freshet
