spring:
  profiles:
    active: ${PROFILE:prod}
  rabbitmq:
    password: s3cret
    virtual-host: billing
    publisher-confirm-type: correlated
    publisher-returns: true
    listener:
      simple:
        prefetch: ${app.prefetch}
app.prefetch: 20
---
spring:
  config.activate.on-profile: prod & !test
  rabbitmq.listener.simple:
    concurrency: 2
    retry: {enabled: true, maxAttempts: 5}
