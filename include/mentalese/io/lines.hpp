#pragma once

// Reading a file line by line, and writing one whole.

#include <array>
#include <cerrno>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <mentalese/support/check.hpp>
#include <mentalese/support/function_ref.hpp>

namespace mentalese::io {
namespace detail {

inline constexpr std::string_view no_break_space = "\xC2\xA0";

/// `text` without padding, which includes the no-break spaces that pasting leaves behind.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::array<std::string_view, 4> padding{" ", "\t", "\n", no_break_space};
  for (std::size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    for (const std::string_view pad : padding) {
      if (text.starts_with(pad)) text.remove_prefix(pad.size());
      if (text.ends_with(pad)) text.remove_suffix(pad.size());
    }
  }
  return text;
}

inline void check_size(std::uintmax_t bytes, std::size_t limit, std::string_view source) {
  if (bytes > limit)
    throw Error(source, ": the file is larger than the limit of ", limit >> 20U, " MiB");
}

inline std::ifstream open_text(const std::filesystem::path& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  const std::error_code failure(errno, std::generic_category());
  if (!file) throw Error(path.string(), ": cannot open the file: ", failure.message());
  if (is_directory(path)) throw Error(path.string(), ": this is a directory; name a file in it");
  if (is_regular_file(path)) check_size(file_size(path), limit, path.string());
  return file;
}

/// A window on the lines of a stream, without their ends (LF, CRLF or CR) or byte-order marks.
struct Lines {
  std::streambuf& in;
  std::string source;
  std::size_t byte_limit;
  std::size_t bytes = 0;
  std::deque<std::string> window{};
  std::size_t first = 1;

  /// The line of this number, from 1. Null past the end, or 10,000 lines past the `first`.
  const std::string* at(std::size_t number) try {
    while (number - first >= window.size() && window.size() < 10'000 && in.sgetc() != EOF) read();
    return number - first < window.size() ? &window[number - first] : nullptr;
  } catch (const std::ios::failure&) {
    throw Error(source, ": reading the file failed");
  }

  void forget_before(std::size_t number) {
    for (; first < number; ++first) window.pop_front();
  }

  void read() {
    std::string& line = window.emplace_back();
    int c = 0;
    while ((c = in.sbumpc()) != EOF && c != '\n' && c != '\r') {
      line += static_cast<char>(c);
      if (c != 0 && line.size() <= 32U << 20U) continue;
      throw Error(source, ", line ", first + window.size() - 1,
                  c == 0 ? ": the file has NUL bytes, as UTF-16 text and workbooks do; save it as "
                           "UTF-8 CSV or text"
                         : ": the line is longer than the limit of 32 MiB");
    }
    if (c == '\r' && in.sgetc() == '\n' && in.sbumpc() != EOF) ++bytes;
    check_size(bytes += line.size() + (c == EOF ? 0 : 1), byte_limit, source);
    // Not only the first line: concatenated files each bring their own mark.
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  }
};

// Makes a rename or removal in `folder` outlast a power cut. Not every file system can.
inline void flush_folder(const std::filesystem::path& folder) {
  const int descriptor = open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

// Writes a file's content, which may be too large to hold.
using Content = FunctionRef<void(std::ostream&)>;

// Passes what is written to it on, a piece at a time.
class Pieces : public std::streambuf {
 public:
  static void pour(Content content, FunctionRef<void(std::string_view)> take) {
    Pieces pieces(take);
    std::ostream out(&pieces);
    content(out);
    pieces.overflow(EOF);
  }

 protected:
  int_type overflow(int_type next) override {
    take_({pbase(), pptr()});
    setp(buffer_.data(), buffer_.data() + buffer_.size());
    return next == EOF ? 0 : sputc(static_cast<char>(next));
  }

 private:
  explicit Pieces(FunctionRef<void(std::string_view)> take) : take_(take) {
    setp(buffer_.data(), buffer_.data() + buffer_.size());
  }

  FunctionRef<void(std::string_view)> take_;
  std::array<char, 16384> buffer_{};
};

// As `write_file`.
inline void write_content(const std::filesystem::path& path, Content content) {
  std::string partial = path.string() + ".partial";
  std::FILE* file = nullptr;
  for (int attempt = 2; (file = std::fopen(partial.c_str(), "wbx")) == nullptr; ++attempt) {
    if (errno != EEXIST || std::filesystem::is_directory(partial)) break;
    partial = join_text(path.string(), '.', attempt, ".partial");
  }
  bool written = file != nullptr;
  const auto put = [&](std::string_view piece) {
    written = written && std::fwrite(piece.data(), 1, piece.size(), file) == piece.size();
  };
  try {
    if (written) Pieces::pour(content, put);
  } catch (...) {
    std::fclose(file);
    std::remove(partial.c_str());
    throw;
  }
  written = written && std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  std::error_code failure(written ? 0 : errno, std::generic_category());
  if (file != nullptr && std::fclose(file) != 0 && written)
    failure.assign(errno, std::generic_category());
  if (!failure) std::filesystem::rename(partial, path, failure);
  if (!failure) return flush_folder(path.parent_path());
  if (file != nullptr) std::remove(partial.c_str());
  throw Error(path.string(), ": cannot write the file: ", failure.message());
}

}  // namespace detail

/// Makes `content` the content of the file at `path`, in one step: whatever stops the program, the
/// file is either as it was or whole. The text goes first to a new file beside it, whose name ends
/// in `.partial`, so no other file is touched and writers do not mix. The folder must exist. Throws
/// if the file cannot be written.
inline void write_file(const std::filesystem::path& path, std::string_view content) {
  detail::write_content(path, [&](std::ostream& out) { out << content; });
}

}  // namespace mentalese::io
