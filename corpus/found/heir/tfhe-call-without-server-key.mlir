// RUN: heir-opt %s --mlir-disable-threading --cggi-to-tfhe-rust
// SYMPTOM: crash, uncaught: std::bad_optional_access in heir::AddServerKeyArgCall
module {
  func.func private @update1(i32)
  func.func @entry(%arg0: i32) {
    call @update1(%arg0) : (i32) -> ()
    return
  }
}
