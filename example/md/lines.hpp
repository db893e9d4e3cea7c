// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <charconv>
#include <fstream>
#include <iterator>
#include <vector>

#include "settings.hpp"
#include "vec3.hpp"

namespace Md {

/// The lines of a file that hold more than a comment, as words.
class Lines {
 public:
  explicit Lines(std::string const& path) : path_(path), file_(path) {
    std::string title;
    if (!std::getline(file_, title)) throw BadInput("cannot read '", path, "', or it is empty");
    next();
  }

  /// At the end of the file, there are no words.
  void next() {
    words.clear();
    for (std::string line; words.empty() && std::getline(file_, line); ++number_) {
      std::size_t const hash = std::min(line.find('#'), line.size());
      words = split(line.substr(0, hash));
      comment = split(line.substr(std::min(hash + 1, line.size())));
    }
  }

  /// The words from `first` on.
  std::string text(std::size_t first = 0) const {
    std::string joined;
    for (std::size_t k = first; k < words.size(); ++k) joined += (k > first ? " " : "") + words[k];
    return joined;
  }

  template <class T>
  T number(std::size_t k, T lowest = std::numeric_limits<T>::lowest(),
           T highest = std::numeric_limits<T>::max()) const {
    std::string_view const word = words[k];
    T value{};
    auto const [stop, error] =
        std::from_chars(word.begin() + int(word[0] == '+'), word.end(), value);
    require(error == std::errc() && stop == word.end() && std::isfinite(double(value)), "'", word,
            std::is_integral_v<T> ? "' is no whole number" : "' is no finite number");
    require(value >= lowest && value <= highest, word, " is not from ", lowest, " to ", highest);
    return value;
  }

  Vec3 vector(std::size_t k) const {
    return {number<double>(k), number<double>(k + 1), number<double>(k + 2)};
  }

  template <class... Parts>
  void require(bool holds, Parts const&... parts) const {
    if (!holds) throw BadInput(path_, ", line ", number_, ": ", parts...);
  }

  std::vector<std::string> words, comment;

 private:
  static std::vector<std::string> split(std::string const& text) {
    std::istringstream in(text);
    return {std::istream_iterator<std::string>(in), {}};
  }

  std::string path_;
  std::ifstream file_;
  std::int64_t number_ = 1;
};

}  // namespace Md
