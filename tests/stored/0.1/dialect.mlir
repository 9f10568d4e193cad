func.func @f(%x: i32) -> i32 {
  %once = own.relu %x : i32
  %twice = own.relu %once : i32
  return %twice : i32
}
