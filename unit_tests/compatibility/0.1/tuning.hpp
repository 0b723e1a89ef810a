// double, staged; microseconds for dominant/n:16777216
//   4, 64, 128, 512, 32       500
TRISPIKE_TUNE(8, 8, staged, 4, 64, 128, 512, 32);
TRISPIKE_TUNE(8, 8, direct, 8, 128, 512, 512, 0);
TRISPIKE_TUNE(8, 8, tall, 16, 128, 256, 256, 0);
TRISPIKE_TUNE(8, 8, columns, 8, 128, 128, 256, 32);
TRISPIKE_TUNE(8, 8, staged_replay, 8, 128, 128, 1024, 0);
TRISPIKE_TUNE(8, 8, direct_replay, 8, 128, 1024, 1024, 0);
TRISPIKE_TUNE(16, 8, staged, 8, 64, 64, 256, 0);
