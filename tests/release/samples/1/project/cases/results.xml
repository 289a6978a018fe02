<testsuite>
  <testcase classname="cart" name="adds"/>
  <testcase classname="cart" name="rounds"><failure message="3 is not 2"/></testcase>
</testsuite>
