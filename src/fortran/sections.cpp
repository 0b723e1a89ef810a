#include "sections.hpp"

#include <cstring>
#include <span>

namespace trispike::detail::fortran {
namespace {

/// A section's dimensions, without those of extent 1, and with neighbours that have no gap
/// between them joined.
class Section {
 public:
  explicit Section(Descriptor given) : element_bytes_(static_cast<int64_t>(given->elem_len)) {
    for (int dimension = 0; dimension < given->rank; ++dimension) {
      const int64_t extent = given->dim[dimension].extent, bytes = given->dim[dimension].sm;
      if (rank_ > 0 && bytes == axes_[rank_ - 1].bytes * axes_[rank_ - 1].extent) {
        axes_[rank_ - 1].extent *= extent;
      } else if (extent != 1) {
        axes_[rank_++] = {extent, bytes, size_};
      }
      size_ *= extent;
    }
  }

  int64_t size() const { return size_; }
  bool is_contiguous() const { return size_ <= 1 || (rank_ == 1 && axes_[0].bytes == element_bytes_); }

  struct Reading {
    bool is_inside = true;
    bool is_as_packed = true;  ///< Whether the same strides in a packed copy name the same elements
  };

  /// Reads the strides as distances in memory, by writing each as steps along the section's dimensions.
  Reading read_in_memory(const trispike_array& wanted) const {
    std::array<int64_t, CFI_MAX_RANK> last_index{};
    Reading reading;
    for (int axis = 0; axis < wanted.rank; ++axis) {
      if (wanted.extents[axis] == 1) continue;
      int64_t rest = wanted.strides[axis] * element_bytes_, packed = 0;
      for (int own = rank_ - 1; own >= 0; --own) {
        if (axes_[own].bytes <= 0) return {false, false};
        const int64_t steps = rest / axes_[own].bytes;
        rest %= axes_[own].bytes;
        last_index[own] += steps * (wanted.extents[axis] - 1);
        if (last_index[own] >= axes_[own].extent) return {false, false};
        packed += steps * axes_[own].packed_stride;
      }
      if (rest != 0) return {false, false};
      reading.is_as_packed = reading.is_as_packed && packed == wanted.strides[axis];
    }
    return reading;
  }

  /// Calls visit(bytes from the first element, bytes in a packed copy) for each element.
  template <class Visit>
  void for_each_element(const Visit& visit) const {
    const Axis& inner = axes_[0];
    for (int64_t first = 0; first < size_; first += inner.extent) {
      int64_t start = 0;
      for (const Axis& axis : std::span(axes_).subspan(1, rank_ - 1))
        start += first / axis.packed_stride % axis.extent * axis.bytes;
      for (int64_t i = 0; i < inner.extent; ++i) visit(start + i * inner.bytes, (first + i) * element_bytes_);
    }
  }

 private:
  struct Axis {
    int64_t extent, bytes, packed_stride;
  };

  std::array<Axis, CFI_MAX_RANK> axes_;
  int rank_ = 0;
  int64_t size_ = 1, element_bytes_;
};

/// The number of elements from the first to the last.
int64_t reach_of(const trispike_array& array) {
  int64_t reach = 1;
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.extents[axis] == 0) return 0;
    reach += (array.extents[axis] - 1) * array.strides[axis];
  }
  return reach;
}

}  // namespace

const void* Sections::locate(Which which, const char* name, const trispike_array& wanted, bool on_device) {
  const Descriptor given = given_[which];
  const int64_t reach = reach_of(wanted);
  // An element stands for all that follow it, and so does an array of assumed size. Their ends are not known.
  if (reach == 0 || given->base_addr == nullptr || given->rank == 0 ||
      given->dim[given->rank - 1].extent == -1)
    return given->base_addr;
  const Section section(given);
  const bool fits_packed = reach <= section.size();
  if (section.is_contiguous()) {
    if (!fits_packed)
      refuse(function_, name, " has ", section.size(), " elements, but its sizes and strides span ", reach);
    return given->base_addr;
  }
  const Section::Reading in_memory = section.read_in_memory(wanted);
  if (in_memory.is_inside && (!fits_packed || in_memory.is_as_packed)) return given->base_addr;
  if (in_memory.is_inside || !fits_packed || on_device) {
    refuse(function_, name, " is a section with gaps, and its strides ",
           in_memory.is_inside ? "could mean its memory or a packed copy" : "leave it",
           "; pass its first element, or call trispike_solve, which needs no strides");
  }
  // The solver checks for overlap with a last row of du that it does not read.
  std::vector<char>& copy = copies_[which];
  copy.resize((section.size() + std::min(wanted.strides[0], section.size())) * given->elem_len);
  section.for_each_element([&](int64_t own, int64_t packed) {
    std::memcpy(&copy[packed], static_cast<const char*>(given->base_addr) + own, given->elem_len);
  });
  return copy.data();
}

void Sections::write_back() {
  const std::vector<char>& copy = copies_[Which::x];
  if (copy.empty()) return;
  const Descriptor x = given_[Which::x];
  Section(x).for_each_element([&](int64_t own, int64_t packed) {
    std::memcpy(static_cast<char*>(x->base_addr) + own, &copy[packed], x->elem_len);
  });
}

}  // namespace trispike::detail::fortran
