version: v2
lint:
  use:
    - STANDARD
  except:
    # The unary call and the stream share their messages, so that a client builds and reads them one way.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE
