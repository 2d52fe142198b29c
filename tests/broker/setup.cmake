# It sees nothing but the broker.
set_property(TARGET tests_broker PROPERTY LINK_LIBRARIES ackcheck_broker GTest::gmock GTest::gtest_main)
