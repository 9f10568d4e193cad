// Each thread fills a row of 4, by branches that `scf` cannot write.
func.func @main() -> tensor<8x4xindex> {
  %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index  %c7 = arith.constant 7 : index  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<8x4xindex>
  gpu.launch blocks(%i, %j, %k) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%bx = %c8, %by = %c1, %bz = %c1) workgroup(%ring : memref<8xindex, 3>) {
    %is_odd = arith.index_cast %x : index to i1
    cf.cond_br %is_odd, ^left(%x, %c1 : index, index), ^right(%c2, %x : index, index)

  // A cycle with two entries, whose values swap.
  ^left(%a: index, %b: index):
    %sum = arith.addi %a, %b : index
    cf.br ^right(%b, %sum : index, index)
  ^right(%c: index, %d: index):
    %more = arith.addi %d, %c1 : index
    %is_small = arith.cmpi ult, %more, %c8 : index
    cf.cond_br %is_small, ^left(%more, %c : index, index), ^pick

  ^pick:
    memref.store %d, %out[%x, %c0] : memref<8x4xindex>
    %byte = arith.index_cast %x : index to i8
    %three = arith.constant 3 : i8
    %key = arith.subi %byte, %three : i8
    cf.switch %key : i8, [default: ^picked(%c : index), -2: ^picked(%c7 : index), 1: ^picked(%more : index), 4: ^other]
  ^other:
    %tripled = arith.muli %d, %c3 : index
    cf.br ^picked(%tripled : index)
  ^picked(%choice: index):
    memref.store %choice, %out[%x, %c1] : memref<8x4xindex>
    %case = scf.index_switch %x -> index
    case 2 { scf.yield %c8 : index }
    case 5 {
      %either = scf.execute_region -> index {
        cf.cond_br %is_odd, ^first, ^second
      ^first:
        %square = arith.muli %more, %more : index
        scf.yield %square : index
      ^second:
        scf.yield %c0 : index
      }
      scf.yield %either : index
    }
    default { scf.yield %x : index }
    memref.store %case, %out[%x, %c2] : memref<8x4xindex>
    cf.br ^header(%c0, %c0, %x : index, index, index)

  // Two loops with one header. Threads leave the inner one at different times, and the outer one has barriers.
  ^header(%round: index, %step: index, %value: index):
    %grown = arith.addi %value, %step : index
    %further = arith.addi %step, %c1 : index
    %repeats = arith.cmpi ult, %step, %x : index
    cf.cond_br %repeats, ^header(%round, %further, %grown : index, index, index), ^exchange
  ^exchange:
    memref.store %grown, %ring[%x] : memref<8xindex, 3>
    gpu.barrier
    %opposite = arith.subi %c7, %x : index
    %theirs = memref.load %ring[%opposite] : memref<8xindex, 3>
    gpu.barrier
    %later = arith.addi %round, %c1 : index
    %goes_on = arith.cmpi ult, %later, %c3 : index
    cf.cond_br %goes_on, ^header(%later, %c0, %theirs : index, index, index), ^end
  ^end:
    memref.store %theirs, %out[%x, %c3] : memref<8x4xindex>
    gpu.terminator
  }
  %all = bufferization.to_tensor %out restrict : memref<8x4xindex> to tensor<8x4xindex>
  return %all : tensor<8x4xindex>
}
