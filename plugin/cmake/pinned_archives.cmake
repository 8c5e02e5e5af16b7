# The archives that stand in for a header-only package that is not installed. Each is a path below
# LEAKGATE_DOWNLOAD_FROM and its SHA-512, and has its headers in include/.

# Boost.Stacktrace, and the two parts of Boost that its safe_dump_to includes.
set(Boost_archives
  boostorg/stacktrace/archive/boost-1.82.0.tar.gz
  18e01cce338e67f9474ff7ca6732e749216e57fc7d5cbf5f78a5e6b7d6c16e70ee0b92a74986c744c6ee9dd2a34c16fc7b6ac918c783b60835e834fac5749707
  boostorg/config/archive/boost-1.82.0.tar.gz
  175d8c355890703e74e301e478d0257a59dde9c4cec5d7765bf7da770ac8345253caef9bc2e88299b9fd038d7a640352181fd933bca2d619bbe0ec12514f4c86
  boostorg/predef/archive/boost-1.82.0.tar.gz
  6dc20b63de6fc83bbcc9df8967fc1fe9f455c0fe5d46c43699face73878cd95fd918c9ccfc2729b48d2d43d0f7ccb6262e9002316f127e7a308ed6f3d15fb8da)
set(fmt_archives
  fmtlib/fmt/archive/9.1.0.tar.gz
  a18442042722dd48e20714ec034a12fcc0576c9af7be5188586970e2edf47529825bdc99af366b1d5891630c8dbf6f63bfa9f012e77ab3d3ed80d1a118e3b2be)
set(nlohmann_json_archives
  nlohmann/json/archive/v3.11.2.tar.gz
  70097c9bcd7a91254acbd41b8b68a6aaa371fc2dd7011f472917f69f1e2d2986155a0339dad791699d542e4a3be44dc49ae72ff73d0ee0ea4b34183296ce19a0)
set(CLI11_archives
  CLIUtils/CLI11/archive/v2.3.1.tar.gz
  7805a3bff5ce443e93a005341680db1e618d5b0789a697daaac881f9ccac76f855ea3d43c9c5b13c33c2bf590138241df9e55d70e133562272f0859d8341af09)
set(protozero_archives
  mapbox/protozero/archive/v1.7.1.tar.gz
  90bf1f487efa0ad9da2f3b887b7a6dbd849fa3687dd2126c324f902a8584722f4f7d4a2ea86f6a0e75999f7be829f6ae26cad9df1cae55d0b29a9ec24a4dbfd2)
