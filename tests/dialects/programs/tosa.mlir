!ints = tensor<2x3xi32>

func.func @elementwise(%a: !ints, %column: tensor<2x1xi32>) {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.clz %a : (!ints) -> !ints
  %1 = tosa.intdiv %a, %column : (!ints, tensor<2x1xi32>) -> !ints
  %2 = tosa.mul %a, %a, %shift : (!ints, !ints, tensor<1xi8>) -> !ints
  %3 = tosa.maximum %a, %a {nan_mode = IGNORE} : (!ints, !ints) -> !ints
  %4 = tosa.arithmetic_right_shift %a, %a {round = true} : (!ints, !ints) -> !ints
  %5 = tosa.greater %a, %a : (!ints, !ints) -> tensor<2x3xi1>
  %6 = tosa.select %5, %a, %column : (tensor<2x3xi1>, !ints, tensor<2x1xi32>) -> !ints
  %7 = tosa.cast %a : (!ints) -> tensor<2x3xi8>
  %8 = tosa.clamp %a {min_val = -1 : i32, max_val = 1 : i32} : (!ints) -> !ints
  return
}

func.func @shapes(%a: !ints, %zero: tensor<1xi32>) {
  %six = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
  %ones = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %a, %six : (!ints, !tosa.shape<1>) -> tensor<6xi32>
  %1 = tosa.tile %a, %ones : (!ints, !tosa.shape<2>) -> !ints
  %2 = tosa.slice %a, %ones, %ones : (!ints, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1xi32>
  %3 = tosa.pad %0, %ones, %zero : (tensor<6xi32>, !tosa.shape<2>, tensor<1xi32>) -> tensor<8xi32>
  %4 = tosa.concat %a, %a {axis = 0 : i32} : (!ints, !ints) -> tensor<4x3xi32>
  %5 = tosa.transpose %a {perms = array<i32: 1, 0>} : (!ints) -> tensor<3x2xi32>
  %6 = tosa.reduce_sum %a {axis = 1 : i32} : (!ints) -> tensor<2x1xi32>
  %7 = tosa.argmax %a {axis = 1 : i32} : (!ints) -> tensor<2xi32>
  return
}

!image = tensor<1x2x2x1xf32>
!one = tensor<1xf32>

func.func @networks(%x: !image, %w: tensor<1x1x1x1xf32>, %z: !one, %m: tensor<1x2x2xf32>, %at: tensor<1x2xi32>, %scale: tensor<1xi32>, %b: tensor<1xi8>) {
  %0 = tosa.conv2d %x, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<1x1x1x1xf32>, !one, !one, !one) -> !image
  %1 = tosa.transpose_conv2d %x, %w, %z, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<1x1x1x1xf32>, !one, !one, !one) -> !image
  %2 = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image) -> !image
  %3 = tosa.avg_pool2d %x, %z, %z {acc_type = f32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, !one, !one) -> !image
  %4 = tosa.matmul %m, %m, %z, %z : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, !one, !one) -> tensor<1x2x2xf32>
  %5 = tosa.gather %m, %at : (tensor<1x2x2xf32>, tensor<1x2xi32>) -> tensor<1x2x2xf32>
  %6 = tosa.rescale %b, %scale, %b, %b, %b {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  %same = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %7 = tosa.resize %x, %same, %none, %none {mode = BILINEAR} : (!image, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> !image
  return
}
