--  Aborts in a procedure of a nested package.
procedure Pump is
   package Valves is
      procedure Shut_Off;
   end Valves;

   package body Valves is
      procedure Restore (Number : Integer; Action : Long_Integer)
        with Import, Convention => C, External_Name => "signal";
      procedure Die with Import, Convention => C, External_Name => "abort";

      procedure Shut_Off is
      begin
         Restore (6, 0);
         Die;
      end Shut_Off;
   end Valves;
begin
   Valves.Shut_Off;
end Pump;
