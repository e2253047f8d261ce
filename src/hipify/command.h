// `freshet hipify`
#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace freshet::hipify {

/// Runs the command and returns its exit status: 1 if any file failed, else 0, whatever the
/// warnings. argv[0] is the command's name.
int run_command(int argc, char** argv);

/// The same, for the arguments after the name, printing to the given streams.
int run_command(const std::vector<std::string>& arguments, std::FILE* out, std::FILE* err);

}  // namespace freshet::hipify
