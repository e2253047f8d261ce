// Plain structs and lists of them as bytes, for the same build of Freshet to read.
#pragma once

#include <cstring>
#include <string>
#include <vector>

namespace freshet::runtime {

class Bytes {
public:
    explicit Bytes(std::string given = {}) : bytes(std::move(given)) {}

    template <class... Items>
    void add(const Items&... items) {
        (put(items), ...);
    }

    template <class T>
    T take() {
        T item;
        std::memcpy(&item, &bytes[read_], sizeof item);
        read_ += sizeof item;
        return item;
    }

    template <class T, class List = std::vector<T>>
    List take_list() {
        List items(take<size_t>(), T{});
        for (T& item : items) item = take<T>();
        return items;
    }
    std::string take_text() { return take_list<char, std::string>(); }

    bool is_finished() const { return read_ == bytes.size(); }

    std::string bytes;

private:
    template <class T>
    void put(const T& item) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            bytes.append(reinterpret_cast<const char*>(&item), sizeof item);
        } else {
            put(item.size());
            for (const auto& element : item) put(element);
        }
    }

    size_t read_ = 0;
};

}  // namespace freshet::runtime
