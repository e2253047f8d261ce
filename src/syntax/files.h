// Reading and writing whole files.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace freshet::syntax {

/// Its message names the file and the cause: "cannot read 'a.br': No such file or directory".
class FileError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The bytes of a file or pipe. Throws FileError, also from 2 GiB up.
std::string read_file(const std::string& path);

/// Writes beside `path`, then renames, so readers and a crash see the old bytes or the new.
/// An existing file keeps its mode and a link its target; a new one takes the mode of the file
/// `mode_from`, if given. A device or pipe is simply written to. Throws FileError.
void write_file(const std::string& path, std::string_view bytes, const std::string& mode_from = {});

}  // namespace freshet::syntax
