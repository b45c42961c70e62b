<?xml version="1.0" encoding="utf-8"?>
<problem short-name="twice">
  <names><name language="russian" value="Дважды"/><name language="english" value="Twice"/></names>
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>5000</time-limit>
      <memory-limit>67108864</memory-limit>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" sample="true" group="0" points="0"/>
        <test method="generated" cmd="tool 2" group="1" points="40"/>
        <test method="generated" cmd="tool 3 file" from-file="7" group="2" points="25"/>
        <test method="generated" cmd="tool 4" group="2" points="35"/>
      </tests>
      <groups>
        <group name="1" points-policy="complete-group"/>
        <group name="2" points-policy="each-test"><dependencies><dependency group="1"/></dependencies></group>
      </groups>
    </testset>
  </judging>
  <files><executables><executable><source path="files/tool.py"/></executable></executables></files>
  <assets>
    <checker type="testlib"><source path="files/tool.py"/></checker>
    <validators><validator><source path="files/tool.py"/>
      <testset>
        <input-path-pattern>tests/%02d</input-path-pattern>
        <tests><test verdict="invalid" testset="tests" group="1"/></tests>
      </testset>
    </validator></validators>
    <solutions>
      <solution tag="wrong-answer"><source path="solutions/a.py"/></solution>
      <solution tag="main"><source path="solutions/a.py"/></solution>
      <solution tag="do-not-run"><source path="files/tool.py"/></solution>
    </solutions>
  </assets>
</problem>
