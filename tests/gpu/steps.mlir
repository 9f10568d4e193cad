// The host writes once, and reads after the third step and after the last.
func.func @step(%state: memref<8xi32>) {
  %half = memref.alloc() : memref<8xi32>
  linalg.copy ins(%state : memref<8xi32>) outs(%half : memref<8xi32>)
  %low = memref.subview %state[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1]>>
  %high = memref.subview %half[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
  linalg.copy ins(%high : memref<4xi32, strided<[1], offset: 4>>) outs(%low : memref<4xi32, strided<[1]>>)
  linalg.add ins(%state, %half : memref<8xi32>, memref<8xi32>) outs(%state : memref<8xi32>)
  memref.dealloc %half : memref<8xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  %ten = arith.constant 10 : i32
  %state = memref.alloc() : memref<8xi32>
  scf.for %i = %c0 to %c8 step %c1 {
    memref.store %ten, %state[%i] : memref<8xi32>
  }
  scf.for %step = %c0 to %c10 step %c1 {
    func.call @step(%state) : (memref<8xi32>) -> ()
    %shows = arith.cmpi eq, %step, %c2 : index
    scf.if %shows {
      %x = memref.load %state[%c0] : memref<8xi32>
      vector.print %x : i32
    }
  }
  scf.for %i = %c0 to %c2 step %c1 {
    %x = memref.load %state[%i] : memref<8xi32>
    vector.print %x : i32
  }
  memref.dealloc %state : memref<8xi32>
  return
}
