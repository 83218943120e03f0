// Every unwind directive of the GNU assembler. A comment that begins with = gives the records that the directive on
// its line must make. `slot` puts a directive on the first slot of a bundle, so times go up in threes.
	.macro slot directive:vararg
	{ .mii
	\directive
	nop.m 0
	nop.i 0
	nop.i 0
	}
	.endm

	.text
	.explicit
	.proc all
all:

	.prologue                               //= R3 prologue 33
	slot .fframe 4096                       //= P7 frame 4096 t=0
	slot .save rp, r40                      //= P7 when rp t=3; P3 where rp to r40
	slot .save ar.pfs, r49                  //= P7 when pfs t=6; P3 where pfs to r49
	slot .save pr, r58                      //= P7 when pr t=9; P3 where pr to r58
	slot .save ar.lc, r67                   //= P7 when lc t=12; P3 where lc to r67
	slot .save ar.unat, r76                 //= P7 when unat t=15; P3 where unat to r76
	slot .save ar.fpsr, r85                 //= P7 when fpsr t=18; P3 where fpsr to r85
	slot .save ar.bsp, r94                  //= P8 when bsp t=21; P3 where bsp to r94
	slot .save ar.bspstore, r103            //= P8 when bspstore t=24; P3 where bspstore to r103
	slot .save ar.rnat, r112                //= P8 when rnat t=27; P3 where rnat to r112
	slot .save @priunat, r121               //= P8 when priunat t=30; P3 where priunat to r121
	.body

	.prologue                               //= R3 prologue 33
	slot .vframesp 24                       //= P7 when psp t=0; P7 where psp [sp+24]
	slot .savesp rp, 32                     //= P7 when rp t=3; P8 where rp [sp+32]
	slot .savesp ar.pfs, 136                //= P7 when pfs t=6; P8 where pfs [sp+136]
	slot .savesp pr, 240                    //= P7 when pr t=9; P8 where pr [sp+240]
	slot .savesp ar.lc, 344                 //= P7 when lc t=12; P8 where lc [sp+344]
	slot .savesp ar.unat, 448               //= P7 when unat t=15; P8 where unat [sp+448]
	slot .savesp ar.fpsr, 552               //= P7 when fpsr t=18; P8 where fpsr [sp+552]
	slot .savesp ar.bsp, 656                //= P8 when bsp t=21; P8 where bsp [sp+656]
	slot .savesp ar.bspstore, 760           //= P8 when bspstore t=24; P8 where bspstore [sp+760]
	slot .savesp ar.rnat, 864               //= P8 when rnat t=27; P8 where rnat [sp+864]
	slot .savesp @priunat, 968              //= P8 when priunat-in-memory t=30; P8 where priunat-in-memory [sp+968]
	.body

	.prologue                               //= R3 prologue 33
	slot .vframe r35                        //= P7 when psp t=0; P3 where psp to r35
	slot .savepsp rp, 8                     //= P7 when rp t=3; P7 where rp [psp-8]
	slot .savepsp ar.pfs, 112               //= P7 when pfs t=6; P7 where pfs [psp-112]
	slot .savepsp pr, 216                   //= P7 when pr t=9; P7 where pr [psp-216]
	slot .savepsp ar.lc, 320                //= P7 when lc t=12; P7 where lc [psp-320]
	slot .savepsp ar.unat, 424              //= P7 when unat t=15; P7 where unat [psp-424]
	slot .savepsp ar.fpsr, 528              //= P7 when fpsr t=18; P7 where fpsr [psp-528]
	slot .savepsp ar.bsp, 632               //= P8 when bsp t=21; P8 where bsp [psp-632]
	slot .savepsp ar.bspstore, 736          //= P8 when bspstore t=24; P8 where bspstore [psp-736]
	slot .savepsp ar.rnat, 840              //= P8 when rnat t=27; P8 where rnat [psp-840]
	slot .savepsp @priunat, 944             //= P8 when priunat-in-memory t=30; P8 where priunat-in-memory [psp-944]
	.body

	.prologue 11, 100                       //= R2 prologue 6 pr psp rp to r100
	slot .altrp b5                          //= P3 link to b5
	slot .unwabi 3, 115                     //= P10 abi 883
	.body

	.prologue 4, 33                         //= R2 prologue 6 pfs to r33; P4 mask r--b--
	slot .save.g 0x4, r50                   //= P9 row r6 to r50
	slot .save.b 0x10, r90                  //= P2 row b5 to r90
	.body

	.prologue                               //= R1 prologue 12; P4 mask ---b--f--r--
	slot .spill 64                          //= P7 base [psp-64]
	slot .save.b 0x2                        //= P1 area b2
	slot .save.f 0x8                        //= P6 area f5
	slot .save.g 0x1                        //= P6 area r4
	.body

	.prologue                               //= R1 prologue 9; P5 area r7 f16 f31; P4 mask r--f--f--
	slot .save.gf 0x8, 0
	slot .save.gf 0, 0x10
	slot .save.gf 0, 0x80000

	.body                                   //= R3 body 36
	slot .spillsp r4, 16                    //= X1 move r4 [sp+16] t=0
	slot .spillpsp f31, 1024                //= X1 move f31 [psp-1024] t=3
	slot .spillreg r7, r127                 //= X2 move r7 to r127 t=6
	slot .spillreg f2, f100                 //= X2 move f2 to f100 t=9
	slot .spillreg b5, b7                   //= X2 move b5 to b7 t=12
	slot .restorereg b1                     //= X2 move b1 t=15
	slot .spillsp.p p63, f16, 32            //= X3 move f16 [sp+32] t=18 if p63
	slot .spillpsp.p p1, f5, 48             //= X3 move f5 [psp-48] t=21 if p1
	slot .spillreg.p p2, rp, r70            //= X4 move rp to r70 t=24 if p2
	slot .spillreg.p p33, r5, f9            //= X4 move r5 to f9 t=27 if p33
	slot .spillreg.p p4, rp, b3             //= X4 move rp to b3 t=30 if p4
	slot .restorereg.p p5, ar.pfs           //= X4 move pfs t=33 if p5

	.body                                   //= R3 body 33
	slot .spillreg rp, r33                  //= X2 move rp to r33 t=0
	slot .spillreg ar.pfs, r34              //= X2 move pfs to r34 t=3
	slot .spillreg pr, r35                  //= X2 move pr to r35 t=6
	slot .spillreg ar.lc, r36               //= X2 move lc to r36 t=9
	slot .spillreg ar.unat, r37             //= X2 move unat to r37 t=12
	slot .spillreg ar.fpsr, r38             //= X2 move fpsr to r38 t=15
	slot .spillreg ar.bsp, r39              //= X2 move bsp to r39 t=18
	slot .spillreg ar.bspstore, r40         //= X2 move bspstore to r40 t=21
	slot .spillreg ar.rnat, r41             //= X2 move rnat to r41 t=24
	slot .spillreg @priunat, r42            //= X2 move priunat to r42 t=27
	slot .spillreg psp, r43                 //= X2 move psp to r43 t=30

	.body                                   //= R1 body 9
	slot .label_state 31                    //= B1 label 31
	slot .label_state 300                   //= B4 label 300
	slot .restore sp, 2                     //= B2 epilogue 2 t=2

	.body                                   //= R1 body 3
	slot .copy_state 31                     //= B1 copy 31

	.body                                   //= R1 body 3
	slot .copy_state 300                    //= B4 copy 300

	.rept 33
	.prologue
	.body
	.endr

	.body                                   //= R1 body 6
	slot .restore sp, 32                    //= B3 epilogue 32 t=5
	slot
	.personality all
	.handlerdata
	data8 -1
	.endp all
