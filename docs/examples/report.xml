<?xml version="1.0"?>
<testsuite name="cart" tests="31" failures="1">
  <testcase classname="CartTest" name="adds_0_items" time="0.010"/>
  <testcase classname="CartTest" name="adds_1_items" time="0.011"/>
  <testcase classname="CartTest" name="adds_2_items" time="0.012"/>
  <testcase classname="CartTest" name="adds_3_items" time="0.013"/>
  <testcase classname="CartTest" name="adds_4_items" time="0.014"/>
  <testcase classname="CartTest" name="adds_5_items" time="0.015"/>
  <testcase classname="CartTest" name="adds_6_items" time="0.016"/>
  <testcase classname="CartTest" name="adds_7_items" time="0.017"/>
  <testcase classname="CartTest" name="adds_8_items" time="0.018"/>
  <testcase classname="CartTest" name="adds_9_items" time="0.019"/>
  <testcase classname="CartTest" name="adds_10_items" time="0.020"/>
  <testcase classname="CartTest" name="adds_11_items" time="0.021"/>
  <testcase classname="CartTest" name="adds_12_items" time="0.022"/>
  <testcase classname="CartTest" name="adds_13_items" time="0.023"/>
  <testcase classname="CartTest" name="adds_14_items" time="0.024"/>
  <testcase classname="CartTest" name="adds_15_items" time="0.025"/>
  <testcase classname="CartTest" name="adds_16_items" time="0.026"/>
  <testcase classname="CartTest" name="adds_17_items" time="0.027"/>
  <testcase classname="CartTest" name="adds_18_items" time="0.028"/>
  <testcase classname="CartTest" name="adds_19_items" time="0.029"/>
  <testcase classname="CartTest" name="adds_20_items" time="0.030"/>
  <testcase classname="CartTest" name="adds_21_items" time="0.031"/>
  <testcase classname="CartTest" name="adds_22_items" time="0.032"/>
  <testcase classname="CartTest" name="adds_23_items" time="0.033"/>
  <testcase classname="CartTest" name="adds_24_items" time="0.034"/>
  <testcase classname="CartTest" name="adds_25_items" time="0.035"/>
  <testcase classname="CartTest" name="adds_26_items" time="0.036"/>
  <testcase classname="CartTest" name="adds_27_items" time="0.037"/>
  <testcase classname="CartTest" name="adds_28_items" time="0.038"/>
  <testcase classname="CartTest" name="adds_29_items" time="0.039"/>
  <testcase classname="CartTest" name="rounds_up" time="0.5">
    <failure message="expected 12 but was 13">at Cart.java:88</failure>
  </testcase>
</testsuite>
