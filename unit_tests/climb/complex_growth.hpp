// A complex system on which diagonal pivoting grows, although its spikes stay small.
#pragma once

#include <gallery/system.hpp>

namespace climb {

/// Eliminated in partitions of 8 rows with no bound on growth, its backward error is 56 eps.
inline gallery::System complex_growth(gallery::Kind kind) {
  // a, b, c and f of each row
  constexpr gallery::Number rows[][4] = {
      {{0x0p+0, 0x0p+0},
       {-0x1.383316f3e473p-8, -0x1.188aa29ad9d77p-5},
       {0x1.9336796b39c14p+3, -0x1.a96a670552118p+6},
       {0x1.1ba3c768179f8p+14, -0x1.b676fbff34fc4p+9}},
      {{-0x1.c093e16475705p+4, -0x1.cb9963a2a67dp+1},
       {0x1.19372a343b052p+1, 0x1.82bd0d75d80d8p+0},
       {-0x1.a0a5488f161bap-1, 0x1.d0ab2402e926fp-1},
       {-0x1.3db26f051b1f9p+7, 0x1.3536c8638f868p+8}},
      {{0x1.4aa8b133ba6bap+3, 0x1.8debb294de68p+1},
       {0x1.dff20fa841b5dp-2, -0x1.c069c2baa6142p-6},
       {-0x1.eeccb3e8ad1bp+11, -0x1.0e77482258609p+12},
       {-0x1.1bb8e15e22d5p+21, 0x1.09b209b588b17p+17}},
      {{0x1.aaad60d909fcap+3, 0x1.7c8388e2de9bdp+4},
       {0x1.0ae03906028bap+3, -0x1.5ce3ddaa621c2p+2},
       {0x1.7075c29202c6fp+1, -0x1.438be0fa81e3cp+4},
       {-0x1.60351a43d08ep+8, -0x1.1c78ccf423b7fp+10}},
      {{0x1.b4ed1cf1e3431p+3, -0x1.805253b4b25d5p+2},
       {0x1.c6561a4484638p+0, 0x1.536fe2e06cd08p+1},
       {-0x1.4debbb9a30f2dp+6, 0x1.b17b87003ae0bp+6},
       {0x1.2761c26a02cedp+14, -0x1.87f1117f9e365p+10}},
      {{0x1.005607f4d748cp+8, 0x1.d78881ca669fcp+7},
       {-0x1.91d9e902c4db9p+1, -0x1.7436fdd429467p+2},
       {-0x1.043cfeffe9f0bp+4, 0x1.507de9732ceb8p-1},
       {-0x1.198ae491c35cep+15, -0x1.1f9edadefb884p+15}},
      {{-0x1.89344b9752c8fp+2, 0x1.85c749363bd61p+2},
       {0x1.f0d78a6fbf863p+2, -0x1.6db1d68284799p+0},
       {0x1.1c18f56c736edp+3, -0x1.1d88da2389f35p+3},
       {-0x1.6a56fd804a974p+13, 0x1.599775eff829cp+13}},
      {{0x1.f1932c1766429p+4, -0x1.7aa32f65650e4p+7},
       {-0x1.3cd7aef4fe334p+2, 0x1.3c7e12a190b85p+2},
       {0x1.9ac3dde13234bp+3, -0x1.197f65aef9d48p+2},
       {0x1.3681df75a0adep+12, -0x1.92826bbd004dcp+12}},
      {{0x1.6bc7471cdbddbp-3, 0x1.2485d17891e1bp-2},
       {0x1.7d2f3a46b8b89p-5, -0x1.285118ec3f9c1p-3},
       {-0x1.a625c40310d9ep-3, 0x1.3455950959e1ep-6},
       {-0x1.0eb6e5e2cd202p+8, -0x1.e2b7d640f64f2p+8}},
      {{0x1.08b5f583c2e5p+0, -0x1.4a410c068a5a1p-1},
       {0x1.e053c674812ffp-2, -0x1.4c1a621caeba9p-2},
       {0x1.d88fc6348bacp-1, -0x1.4747ae5b674a8p+0},
       {0x1.ca7548ce368d1p+4, 0x1.0c41947aaf04cp+3}},
      {{0x1.c00bf5aaad85fp+2, -0x1.2e873207f4515p+1},
       {0x1.3763e9bfe0614p-2, -0x1.522aa74c2e9f4p-2},
       {0x1.f21a455add16fp-2, -0x1.bfeed08f2894cp-1},
       {0x1.ee69a6e383cd5p+3, -0x1.cf44b106184d5p+3}},
      {{0x1.01c0d50f9d14ap-1, 0x1.ab9eb28478975p-4},
       {-0x1.de3f864b9732ep-3, 0x1.171258e559bc8p-3},
       {0x1.36cbf6a4a6731p-2, -0x1.46272d4721ffap-9},
       {-0x1.c0debee6d7723p-3, 0x1.81bc2fe6973d6p-2}},
      {{0x1.99fe60aa19446p-2, -0x1.040538c17640ap-4},
       {-0x1.72a25e2abbeap-6, 0x1.5b2dc0e57fe6fp-3},
       {-0x1.62516c1dca12fp-5, 0x1.c85a4ee95d25fp-6},
       {0x1.5f89e625181c3p+1, 0x1.76dbb0258464cp+2}},
      {{0x1.20987934fdfb9p+0, 0x1.1c905cefe18fp-1},
       {0x1.7a5a0dea514f2p-6, 0x1.2a7e97fc2d1a9p-5},
       {0x1.b4e38ca0ab52p-1, -0x1.32b5899440121p-12},
       {0x1.cd77ab723f5afp+2, -0x1.0c7a5dd306649p+1}},
      {{0x1.0312b3cd15f55p-1, -0x1.d83b7ce58e798p-8},
       {0x1.18af6f56d86bep-7, 0x1.cf5c7182f13bep-12},
       {0x0p+0, 0x0p+0},
       {0x1.a00c2dc586d9cp+3, -0x1.def6bbbd0079bp+5}},
  };
  gallery::System system;
  for (const auto& [a, b, c, f] : rows) {
    system.a.push_back(kind.round(a));
    system.b.push_back(kind.round(b));
    system.c.push_back(kind.round(c));
    system.f.push_back(kind.round(f));
  }
  return system;
}

}  // namespace climb
