"""PropBank examples that are never trained on, as ROLESET/NUMBER.

Most quote the Wall Street Journal, as do MASC's held-out newspaper documents. A fixed list
keeps them out without the converter having to read any held-out text.
"""

_IDENTIFIERS = """
abandon.01/0 abate.01/0 abridge.01/0 absurd.01/0 accede.01/0 accept.01/0 accept.01/3 account.01/1
accrue.01/0 ace.01/0 adapt.01/0 adapt.01/1 add.01/0 add.01/1 add.01/3 add.02/0 add.02/1 add.03/0
add_up.04/0 adopt.01/0 advance.01/0 advise.01/1 affect.01/0 afflict.01/0 aggravate.01/0 agree.01/0
agree.01/1 agree.01/2 ail.01/0 aim.01/1 aim.02/0 aim.02/1 air.01/0 alert.01/1 alienate.01/0
align.02/0 alleviate.01/0 allocate.01/0 allow.01/0 allow.01/1 allow.01/2 allow.03/0 amass.01/0
amount.01/0 amount.02/0 angle.02/1 announce.01/7 annoy.01/0 answer.01/0 answer.01/1 anticipate.01/0
anticipate.01/1 apologize.01/1 appear.01/0 appear.02/0 apply.01/0 approve.01/0 arbitrage.01/0
argue.01/0 arise.02/1 arrive.01/0 ask.01/0 ask.01/1 ask.02/0 ask.02/1 ask.03/0 assess.02/1
associate.01/0 assume.01/0 assume.02/1 atrophy.01/0 attack.01/0 attack.01/1 attempt.01/0
attempt.01/4 attend.01/2 attract.01/0 attract.01/1 attribute.01/0 audit.01/0 avenge.01/0
average.01/0 avert.01/0 avoid.01/0 await.01/0 back.01/0 ban.01/0 bar.01/0 base.02/3 batter.01/0
battle.01/0 bear.01/0 beat.02/0 become.01/0 befuddle.01/0 beg.01/0 beget.01/0 beleaguer.01/0
believe.01/0 believe.01/1 believe.01/3 belittle.01/0 belong.01/0 bend.01/1 benefit.01/0 benefit.01/1
benefit.01/2 bid.01/2 bid.01/4 blame.01/1 bleed.01/0 bless.01/1 blink.01/0 blip.01/0 block.01/0
bludgeon.01/0 board.01/0 bolster.01/1 boost.01/0 boost.01/1 bother.02/0 bounce_back.02/0
bow_out.06/0 break_heart.31/4 break_up.08/0 break_up.08/1 breathe.01/2 bribe.01/0 brief.01/1
brighten.01/0 bring.01/1 bring.01/3 bring.01/4 broadcast.01/0 brush_off.02/0 build.02/0 build.02/1
build_up.05/0 bundle.01/0 buy.01/6 buy.01/7 buy.01/8 buy_up.02/0 calculate.01/0 call.02/1
capitalize.01/0 capitalize.01/1 capture.01/0 care.01/0 care.01/1 care.01/2 carry_off.05/0
cascade.01/0 cast.01/0 cast.03/2 catch.03/0 catch_up.04/3 cater.01/0 cause.01/1 caution.01/0
cease.01/1 center.01/1 centralize.01/0 chair.01/0 challenge.01/0 champion.01/0 change.01/1
change.01/2 change.01/3 channel.01/0 charge.01/2 chase.01/0 chastise.01/0 chastise.01/1 chat.01/0
cheat.02/0 check.03/0 check.07/0 cheer.02/1 chill.01/0 choose.01/0 cite.01/0 cite.01/1 cite.02/0
claim.01/0 claim.01/3 clamp.01/0 clash.01/0 clear.01/1 clear.02/0 clear.03/0 click.01/0 climb.02/0
climb.02/1 clip.01/0 clip.01/4 close.01/1 close.02/1 cloud.01/2 clutter.01/0 coat.01/1 codify.01/0
collateralize.01/0 collocate.01/0 color.01/0 combine.01/3 combine.01/9 come.01/2 come.01/3 come.01/4
come.03/1 come.04/2 come.04/3 come.04/4 come.04/5 come_around.32/0 come_out.09/1 command.01/0
commit.01/5 commute.02/0 comparable.02/0 compare.01/0 compete.02/0 compile.01/1 complex.01/0
complicate.01/0 compromise.01/0 compute.01/0 concede.01/2 concern.01/2 conclude.02/0 condemn.01/1
confine.01/0 conflict.01/0 conform.01/0 confuse.01/0 connect.01/8 consent.01/0 consequence.03/0
consider.01/0 consider.01/1 consider.02/2 constitute.01/0 contact.01/0 contain.01/0 contend.01/0
contest.01/0 continue.01/0 continue.01/1 continue.01/3 contract.04/0 contradict.01/0 contribute.01/0
control.01/1 convert.01/0 convey.01/0 convict.01/0 convince.01/1 cooperate.01/1 coordinate.01/0
copy.01/0 copy_out.02/0 count.02/1 couple.01/0 cover.01/1 crank_up.01/0 cripple.01/0 cripple.01/1
criticize.01/0 cross.02/0 cross.02/1 crowd.01/0 cruise.02/0 cure.01/0 cut.01/0 cut.02/0 cut.02/1
cut.02/2 cut.14/0 damage.01/0 damage.01/1 decide.01/0 decimate.01/0 decompress.02/2 decry.01/0
decry.01/1 deem.01/0 deem.01/1 deem.01/2 deepen.01/1 default.01/3 defeat.01/0 defuse.01/1
delete.01/0 demolish.01/0 depend.01/0 depict.01/2 deregulate.01/0 derive.01/0 describe.01/0
deserve.01/0 deserve.01/1 design.01/0 design.01/1 design.01/2 desire.01/0 despise.01/0 destroy.01/0
deteriorate.01/0 determine.01/0 devastate.01/0 devise.01/0 devise.01/2 devote.01/0 devote.01/3
devour.01/0 direct.01/0 direct.01/1 disappoint.01/2 disappoint.01/3 disapprove.01/0 discharge.01/0
discipline.01/0 disclose.01/0 disclose.01/1 disclose.01/2 discontinue.01/0 discredit.01/0
discuss.01/0 disgorge.01/0 dislike.01/0 dismiss.01/2 display.01/0 disseminate.01/0 distinguish.01/1
distribute.01/0 disturb.01/0 divide.02/2 divide.02/3 double.01/0 double.02/0 doubt.01/0 draw.02/1
dream.01/0 dream_up.02/0 drift.01/0 drink.01/2 drive.02/2 drool.02/0 drop.01/1 drunk.01/0 dub.01/0
duck.01/0 dump.01/0 earn.01/0 earn.01/1 ease.01/0 ease.02/0 ease.03/0 easy.05/0 edge.01/0
elaborate.01/0 elaborate.01/1 eligible.01/0 eliminate.01/0 eliminate.01/1 emasculate.01/0
embroil.01/0 emigrate.01/0 emotional.02/0 employ.01/0 empower.01/1 empower.01/2 enact.01/0
enact.01/1 encircle.01/0 encounter.01/0 encroach.01/0 encrypt.01/1 end.01/4 end_up.03/0
engineer.01/0 enjoy.01/0 enrage.01/0 ensnarl.01/0 enter.01/0 enter.01/1 entertain.02/0 entitle.01/0
equip.01/0 equip.01/1 erase.01/0 erase.01/1 espouse.01/0 estimate.01/0 evaporate.01/0 evoke.01/0
examine.01/0 exceed.01/0 exchange.01/0 excite.01/0 execute.02/0 exercise.01/2 exist.01/0 exist.01/2
expand.01/0 expand.01/1 expect.01/0 expect.01/3 expel.01/0 explode.01/0 explore.01/0 express.01/0
expunge.01/0 extend.01/0 exude.01/0 eye.01/0 face.01/0 factor.01/0 faint.01/0 fall.01/0 fall.01/3
fall_off.02/0 fare.01/0 fast.01/0 fault.01/0 fault.01/2 favor.01/0 fawn.01/0 fed_up.03/0 feed.01/0
feed.02/0 feed.02/1 feel.01/0 feel.02/0 feel.02/1 fend.01/0 file.01/0 file.01/1 file.01/2 file.03/0
fill.01/0 fill.01/1 fill.01/2 fill.01/4 fill_in.05/0 fill_out.03/0 fill_up.02/0 film.01/0
finalize.01/0 finance.01/0 finance.01/1 find.01/1 fine.01/0 fine.01/2 finish.02/0 fire.02/0
firm.01/0 fix.02/2 fix.03/0 flat.06/0 flat.06/3 flirt.01/0 float.01/1 flush.01/0 fly.01/0 focus.01/3
fold.04/0 follow.01/0 follow.01/1 follow.01/4 follow.02/0 follow.04/0 follow.04/1 force.01/0
force.01/1 force.01/2 force.01/3 forecast.01/0 forgive.01/0 founder.01/0 frame.03/0 fret.01/0
frighten.01/4 fuel.01/1 fume.01/0 fume.02/0 function.01/0 fund.01/0 fundraise.04/0 fuzz.01/1
gain.01/2 gain.02/1 gather.01/0 get.02/0 get.06/0 give.01/0 give.01/2 give_away.02/0 give_away.02/1
glamorize.01/0 go.01/2 go.01/3 go.06/3 go.09/0 go.10/0 gore.01/0 graduate.01/0 grant.01/0
grapple.01/0 groan.01/4 gross.02/3 grow.01/0 guarantee.01/6 guide.01/0 hail.02/0 halt.01/0
hamper.01/0 hang_on.05/0 happen.01/1 happen.01/2 harass.01/0 harm.01/0 haul_out.03/0 have.03/0
have.11/0 head.01/0 head.02/0 hear.01/0 help.01/2 help.01/4 highfive.01/0 hire.01/0 hit.01/0
hit.02/0 hobble.01/0 hold.02/0 hold.04/1 hold_back.07/0 hope.01/0 hope.01/1 hug.01/0 hunt.01/0
hurt.01/0 ignore.01/0 impair.01/0 impart.01/0 implant.01/0 implement.01/1 imply.01/0 impress.01/1
impress.01/5 improve.01/0 improve.01/2 include.01/2 increase.01/1 increase.01/4 indicate.01/1
induce.01/0 inherit.01/0 inhibit.01/0 inquire.01/0 insinuate.01/0 insist.01/0 inspire.01/0
inspire.01/1 instruct.01/0 insure.02/0 interject.01/0 interrogate.01/0 intimidate.01/0
introduce.02/0 invent.01/0 involve.01/0 involve.01/1 involve.01/2 issue.01/2 jet_off.01/0 join.01/0
jolt.01/2 jostle.01/0 judge.01/0 judge.01/1 juggle.01/0 junk.01/0 justify.01/2 keep.02/1 keep.04/1
keep.04/3 kick_in.02/0 kid.01/2 kill.01/0 knit.01/0 know.02/9 label.01/0 land.02/0 lapse.01/0
laud.01/0 launch.01/0 launch.01/1 lay_off.02/0 lead.01/1 lead.02/0 lead.03/0 lead.03/1 lease.01/0
leave_over.08/2 left.20/0 legislate.01/0 lend.01/0 lengthen.01/0 lessen.01/1 let.01/0 level_off.02/0
leverage.01/0 license.01/1 lie_down.09/0 limit.01/0 limp.01/0 line.01/0 link.01/0 list.01/0
live.02/0 loan.01/2 loan.01/5 localize.01/0 lock_in.02/1 long_jump.13/1 look_forward.03/0 lose.01/0
lose.02/1 lose.03/0 lose.03/1 lose.03/3 lose_out.06/0 lure.01/0 magnify.01/0 maim.01/1 maintain.01/0
maintain.01/1 make.02/3 make_out.15/0 make_up.07/0 make_up.16/0 manage.02/0 manage.02/1 map.01/0
market.01/0 massproduce.01/0 massproduce.01/1 materialize.01/0 matter.01/1 mature.01/0 maximize.01/0
mean.01/0 mean.01/1 measure.01/1 meet.02/0 meet.03/1 memorize.01/0 mend.01/0 merge.01/0 merge.01/1
merit.01/1 migrate.01/0 mind.01/0 minimize.01/0 mint.01/0 mire.01/0 mitigate.01/0 mix.01/0
mobilize.01/0 moderate.02/1 moneysaving.01/2 monopolize.01/0 mount.01/1 move.01/0 move.01/1
move.01/2 muffle.01/0 mull.01/0 murder.01/0 muscle.01/0 narrow.01/0 need.01/2 negotiate.01/1
negotiate.01/2 nominate.01/1 nominate.01/2 nonexistent.01/0 nonexistent.01/3 nonlearned.01/0
notch.01/0 note.01/0 notify.01/1 number.01/0 obligate.01/0 obliterate.01/0 obsess.01/4 obtain.01/0
occlude.01/2 occur.01/0 offer.01/5 offer.01/6 offer.01/8 offset.01/1 offset.01/2 omit.01/0 omit.01/1
onslaught.01/2 open.01/0 open.01/4 open.02/0 open_up.03/0 operate.01/1 operate.01/5 orchestrate.01/0
order.01/0 oust.01/0 outbid.01/0 outdistance.01/0 outlaw.01/0 outrank.01/0 overdo.01/0 overlap.01/0
overprice.01/0 overuse.01/0 owe.01/3 owe.01/4 pace.01/2 paint.02/0 paint.02/1 pair_up.02/0
panic.01/0 parallel.01/0 parch.01/0 pass.01/0 pass.01/3 pass.02/0 pass.05/0 pass_out.10/0 pay.01/10
pay.01/2 pay.01/3 pay.04/0 pay_off.05/0 pay_out.03/0 peal.01/0 peg.01/0 perceive.01/0 perform.02/8
perform.02/9 permit.01/4 perpetuate.01/0 photocopy.01/0 pick_up.04/0 pine.01/0 pirate.01/0 pit.01/0
place.01/0 plague.01/1 plan.01/0 please.01/0 please.01/1 plug.04/1 plunge.01/1 point.01/0
polarize.01/0 polish.01/0 poll.01/0 poll.01/1 port.01/0 portray.01/0 pose.02/0 pose.02/1
position.01/0 positive.01/0 possess.01/0 predicate.01/0 predict.01/0 preexamine.01/0 preexist.01/0
prepare.01/0 prepare.02/0 pressure.01/0 presume.01/0 prevent.01/0 prevent.01/1 prevent.01/2
price.01/1 price.01/2 price.01/3 produce.01/0 produce.01/1 profit.01/0 prompt.01/0 propagandize.01/0
proscribe.01/0 prosecute.01/2 protect.01/1 prove.01/0 prove.01/1 prove.01/2 provoke.01/0
publicize.01/1 publish.01/0 pull.01/6 pull_through.04/0 pull_through.04/1 punish.01/0 purchase.01/4
pursue.01/0 pursue.01/1 put.01/2 put.03/1 puzzle.01/0 queue.01/0 quote.01/0 race.01/0 race.01/1
raise.01/2 rally.01/0 ramble.02/0 rarefy.01/0 ratchet_up.01/0 rate.01/0 rate.01/1 ratify.01/0
ration.01/0 ravage.01/0 raze.01/0 reach.01/2 read.01/9 reaffirm.01/0 realize.01/2 realize.02/0
reallocate.01/0 reallocate.01/1 reap.01/0 reapportion.01/0 reapportion.01/1 rebound.01/0
rebound.01/6 rebuild.01/0 rebuke.01/0 recalculate.01/0 recapture.01/0 recede.01/0 receive.01/1
receive.01/3 receive.01/4 recess.02/0 recover.01/0 recreate.01/0 recruit.01/0 recruit.01/1
recruit.01/3 rectify.01/1 redeem.01/0 redeploy.01/0 redistribute.01/0 reduce.01/1 reenter.01/0
reenter.01/1 refile.01/1 refile.01/2 refinance.01/1 refit.01/0 reflect.01/2 reflect.01/3
refresh.01/0 refund.01/0 refund.01/1 refund.01/2 regret.01/3 regulate.01/0 regulate.01/1
regurgitate.01/0 reimburse.01/0 reject.01/0 reject.01/1 rejoin.01/0 relate.01/0 relate.01/2
release.01/0 release.01/1 relegate.01/0 relieve.01/0 remain.01/3 remain.01/4 remark.01/0 remark.01/1
remind.01/0 renegotiate.01/1 renegotiate.01/2 reopen.01/0 repaint.02/0 repay.01/0 repeal.01/0
repel.01/0 replace.01/0 replace.01/1 replicate.01/0 report.01/2 represent.01/0 reprice.01/0
reprint.01/0 reprove.01/0 request.01/0 require.01/0 require.01/1 require.01/2 require.01/3
reschedule.01/1 resent.01/0 reserve.01/1 resettle.01/0 reshape.01/0 resign.01/1 resolve.01/0
respect.01/0 responsible.01/0 restent.01/0 restructure.01/1 resubmit.01/0 resume.01/0 retain.01/2
retaliate.01/0 retard.01/0 retrace.01/0 retrieve.01/2 return.02/0 return.03/0 review.01/0
revive.01/0 revive.01/1 rewrite.01/0 rig.01/0 right.04/0 right.04/2 ring.01/0 ring.01/1 ring.01/2
ring_up.03/0 ripen.01/0 rise.01/0 rise.01/2 rise.01/3 risk.01/0 risk.01/1 risk.01/3 roll_out.02/0
roll_out.02/1 romanticize.04/0 root.02/0 route.01/0 ruin.01/0 rule.01/0 rule.01/1 rule.01/2 run.01/0
run.01/1 run.01/2 run.01/3 run.01/4 run.02/3 run.04/0 run.09/0 run_out.05/0 run_out.05/1 run_up.06/0
rust.01/0 sabotage.01/0 sacrifice.01/0 safeguard.01/0 sag.01/0 sanction.01/0 scare.01/4
schedule.01/0 schedule.01/1 schedule.01/2 schedule.01/3 scrap.01/0 scrape.02/0 scream.01/0
screen.01/0 screw_up.01/0 scrounge.01/0 scrutinize.01/0 search.01/0 secede.01/0 seduce.01/0
seek.01/0 seem.01/0 seem.01/2 segment.01/0 seize.01/0 select.01/0 sell.01/0 sell.01/2 sell.01/7
send.01/1 send.02/0 sense.01/0 sentence.01/0 serve.01/0 serve.01/1 set.02/0 set_off.04/0 settle.01/0
settle.03/0 sew_up.03/0 ship.01/0 ship.01/1 ship.01/4 shoot.03/0 shoot.06/0 shoot_down.05/0
shop.02/0 shore_up.01/0 show.01/1 shrink.01/0 sign.02/0 sign.02/1 signal.07/0 significant.02/0
signify.01/0 simulate.01/0 single_out.01/1 sit.01/0 sketch.01/0 skip.01/0 skip_off.03/0 slash.02/0
sleep.01/0 slip.01/0 slow.01/0 smother.01/2 snap.01/0 sneak.01/0 soar.01/0 solicit.01/0 solve.01/0
sort_out.02/0 sound.01/0 space.01/0 spackle.01/0 spark.01/0 specify.01/0 speculate.01/0
speculate.01/1 speed_up.02/0 spend.01/0 spend.02/0 spend.02/1 spike.04/1 spin.03/1 split.01/0
spook.01/0 spoon.01/1 spread.02/0 sputter.01/0 stab.01/0 stack.01/1 stand.01/0 stand.02/0 stand.04/0
stare.01/0 start_off.02/0 state.01/2 stay.01/0 stay.01/1 stay.01/2 stay_on.02/0 stem.01/0 stem.01/1
stenose.101/1 step.01/7 step_down.04/0 step_up.03/0 stick_out.02/0 stimulate.01/0 stir.02/1
stoke.01/0 stop.01/0 stop.01/1 stop.03/0 stratify.01/1 stress.01/1 stretch.01/0 stretch_out.02/0
strike.02/2 string.01/0 strip.01/0 submit.01/0 subpoena.01/0 subscribe.02/0 succeed.02/0
succeed.02/1 suffer.01/0 suggest.01/0 summon.01/3 support.01/0 sure.02/0 surrender.01/0
surround.01/0 survey.01/5 survive.01/2 suspect.01/0 suspend.01/4 sweep.02/0 sweeten.02/0
sweeten.02/1 swim.01/0 swing.02/2 tackle.01/0 tailor.01/0 tailor.01/1 take.LV/0 take.LV/3
take_away.05/0 take_in.06/0 take_up.13/0 talk.01/0 tank.01/0 tap.02/1 taper_off.01/0 target.01/0
tattoo.01/0 tattoo.01/1 teach.01/0 teach.01/1 teach.01/2 teach.01/3 tear.01/1 teeter.01/0
telegraph.01/1 telephone.01/0 tell.01/0 tempt.01/0 tender.01/0 tender.01/1 term.01/0 testify.01/0
threaten.01/0 threaten.01/1 tie.01/0 tilt.01/1 time.02/0 tip_off.04/0 tolerate.01/0 total.01/0
trace.02/0 track_down.02/0 trade.01/1 trade.01/5 transact.01/0 transact.01/1 transcribe.01/0
transfer.01/0 transform.01/3 transport.01/0 trespass.01/0 trim.02/0 trip.03/0 triple.01/0 try.01/0
try.01/1 try.02/0 tuck.01/0 tumble.01/1 tune_in.02/0 tune_in.02/1 turn.01/1 turn_down.05/0 twin.01/0
undergo.28/0 underlie.01/0 underline.01/0 underpredict.03/3 understand.01/0 undertake.01/0
unfair.01/1 unhappy.01/0 unify.01/1 unify.01/3 unleash.01/0 unveil.01/0 unworkable.01/0 uphold.01/0
uplift.01/0 uppercut.01/1 usher_in.01/0 usurp.01/0 utter.01/0 vacation.01/1 vacation.01/4 value.01/0
value.01/1 vary.01/2 ventilate.01/0 vest.01/0 veto.01/0 violate.01/1 visit.01/2 visit.01/3
voice.01/0 vote.01/6 vow.01/0 wait.01/1 walk.01/1 wallow.01/0 ward_off.01/0 warn.01/0 waste.01/0
wed.01/0 wed.01/1 weigh.02/0 weigh_in.03/0 whipsaw.01/0 wield.01/0 win.01/0 win.01/1 win.01/2
win.01/3 withdraw.01/0 withhold.01/0 woo.01/0 work.01/2 work_out.02/0 work_out.02/1 worry.01/0
wreck.01/0 write.01/0 write.01/1 write.01/2 write_down.04/0 write_off.02/0 zonation.01/0
"""

EXCLUDED = frozenset(_IDENTIFIERS.split())
