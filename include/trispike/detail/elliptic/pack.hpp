// A tuple that device code can read.
#pragma once

namespace trispike::detail::elliptic {

template <class Head, class... Tail>
struct Pack {
  Head head;
  Pack<Tail...> tail;
};

template <class Head>
struct Pack<Head> {
  Head head;
};

template <class Head, class... Tail>
Pack<Head, Tail...> pack(Head head, Tail... tail) {
  if constexpr (sizeof...(Tail) == 0) {
    return {head};
  } else {
    return {head, pack(tail...)};
  }
}

}  // namespace trispike::detail::elliptic
