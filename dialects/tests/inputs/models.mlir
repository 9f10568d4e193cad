func.func @lanes(%c: i1, %x: vector<2xi8>) -> vector<2xi8> {
  %list = arith.constant dense<[1, 2]> : vector<2xi8>
  %splat = arith.constant dense<6> : vector<2xi8>
  %sum = arith.addi %x, %list overflow<nsw> : vector<2xi8>
  %chosen = arith.select %c, %sum, %splat : vector<2xi8>
  %half = "my.halve"(%chosen) : (vector<2xi8>) -> vector<2xi8>
  return %half : vector<2xi8>
}

func.func @two_results(%x: i8, %y: i8) -> (i8, i1, i1) {
  %sum, %carry = arith.addui_extended %x, %y : i8, i1
  %greater = arith.cmpi ugt, %x, %y : i8
  return %sum, %carry, %greater : i8, i1, i1
}

func.func @floats(%x: f32, %y: f32) -> (f32, i1) {
  %difference = arith.subf %x, %y fastmath<fast> : f32
  %greater = arith.cmpf ugt, %x, %y : f32
  return %difference, %greater : f32, i1
}

func.func @narrow_index(%x: i64) -> i64 {
  %minus_one = arith.constant -1 : index
  %i = arith.index_cast %x : i64 to index
  %less = arith.addi %i, %minus_one : index
  %r = arith.index_castui %less : index to i64
  return %r : i64
}

func.func @same_block_twice(%c: i1) -> i8 {
  %ten = arith.constant 10 : i8
  %twenty = arith.constant 20 : i8
  cf.cond_br %c, ^join(%ten : i8), ^join(%twenty : i8)
^unreachable:
  cf.br ^join(%ten : i8)
^join(%r: i8):
  return %r : i8
}

func.func @switch(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  cf.switch %x : i8, [default: ^done(%x : i8), -1: ^done(%one : i8), 3: ^never]
^never:
  ub.unreachable
^done(%r: i8):
  return %r : i8
}

func.func @switch_on_poison() {
  %p = ub.poison : i8
  cf.switch %p : i8, [default: ^done]
^done:
  return
}

func.func @assertion(%c: i1) {
  cf.assert %c, "false"
  return
}

func.func @sum(%from: i8, %to: i8, %step: i8) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %signed = scf.for %i = %from to %to step %step iter_args(%sum = %zero) -> i8 : i8 {
    %next = arith.addi %sum, %i : i8
    scf.yield %next : i8
  }
  %unsigned = scf.for unsigned %i = %from to %to step %step iter_args(%sum = %zero) -> i8 : i8 {
    %next = arith.addi %sum, %i : i8
    scf.yield %next : i8
  }
  return %signed, %unsigned : i8, i8
}

func.func @gcd(%x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %r:2 = scf.while (%a = %x, %b = %y) : (i8, i8) -> (i8, i8) {
    %more = arith.cmpi ne, %b, %zero : i8
    scf.condition(%more) %a, %b : i8, i8
  } do {
  ^bb0(%a: i8, %b: i8):
    %rest = arith.remui %a, %b : i8
    scf.yield %b, %rest : i8, i8
  }
  return %r#0 : i8
}

func.func @choices(%i: index, %c: i1) -> i8 {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %r = scf.index_switch %i -> i8
  case -1 {
    scf.yield %one : i8
  }
  case 2 {
    %inner = scf.execute_region -> i8 {
      cf.cond_br %c, ^early, ^late
    ^early:
      %eleven = arith.constant 11 : i8
      scf.yield %eleven : i8
    ^late:
      scf.yield %two : i8
    }
    scf.yield %inner : i8
  }
  default {
    scf.if %c {
      %unused = func.call @gcd(%one, %two) : (i8, i8) -> i8
    }
    scf.yield %two : i8
  }
  return %r : i8
}
