// Writes JSON. llvm::json lives in headers, which the stand-in for LLVM 23 lacks. Names need no escapes.
#pragma once
#include <gpu.h>
#include <string>
#include <type_traits>

struct Json {
  std::string Text;

  template <typename Number, typename = std::enable_if_t<std::is_integral_v<Number>>>
  Json(Number Value) : Text(std::is_same_v<Number, bool> ? (Value ? "true" : "false") : std::to_string(Value)) {}
  Json(const std::string &Name) : Text('"' + Name + '"') {}
  Json(const char *Name) : Json(std::string(Name)) {}
  Json(llvm::StringRef Name) : Json(Name.str()) {}

protected:
  Json(char Open, char Close) : Text{Open, Close} {}
  void append(const std::string &Member) { Text.insert(Text.size() - 1, Text.size() > 2 ? ',' + Member : Member); }
};

struct Array : Json {
  Array() : Json('[', ']') {}
  template <typename Range> static Array of(const Range &Items) {
    Array Result;
    for (const auto &Item : Items)
      Result.add(Item);
    return Result;
  }
  Array &add(const Json &Item) { return append(Item.Text), *this; }
};

struct Object : Json {
  Object(std::initializer_list<std::pair<std::string, Json>> Members = {}) : Json('{', '}') {
    for (auto &[Key, Value] : Members)
      set(Key, Value);
  }
  void set(const std::string &Key, const Json &Value) { append('"' + Key + "\":" + Value.Text); }
};

inline void printLine(const std::string &Text) { llvm::outs().write(Text.data(), Text.size()).write("\n", 1); }

inline void print(const char *Kind, Object Record) {
  Record.set("kind", Kind);
  printLine(Record.Text);
}
